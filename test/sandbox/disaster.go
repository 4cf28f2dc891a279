package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"syscall"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// RestartAPIServer kills the API server, starts another on the same address and data, and waits until it is ready.
func (s *Sandbox) RestartAPIServer(ctx context.Context) (err error) {
	old := s.apiServer
	old.end(syscall.SIGKILL)
	if s.apiServer, err = s.spawnTool(old.name, old.cmd.Args[1:]...); err != nil {
		return err
	}
	return s.waitForAPIServer(ctx)
}

// Restore puts an object straight into etcd, as a backup would, so that it keeps its UID, generation and status.
// It does not suit the few kinds, such as Services, whose key in etcd does not follow from their name.
func (s *Sandbox) Restore(ctx context.Context, obj *unstructured.Unstructured) error {
	kind := obj.GroupVersionKind()
	mapping, err := s.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	group := kind.Group
	if builtIn := !strings.Contains(group, "."); builtIn {
		group = ""
	}
	value, err := obj.MarshalJSON()
	if err != nil {
		return err
	}
	key := path.Join("/registry", group, mapping.Resource.Resource, obj.GetNamespace(), obj.GetName())
	body, err := json.Marshal(map[string][]byte{"key": []byte(key), "value": value})
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.etcdURL+"/v3/kv/put", bytes.NewReader(body))
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("put %s into etcd: %s", key, reply.Status)
	}
	return nil
}
