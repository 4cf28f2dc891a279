package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// bucketStandIn hands out a pod's identity, and answers the three S3 requests that the store makes under it.
func (u cliUser) bucketStandIn() string {
	var objects sync.Map
	server := testenv.NewServer(u, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		data, found := objects.Load(req.URL.Path)
		switch {
		case req.URL.Path == "/identity":
			fmt.Fprint(w, `{"AccessKeyId": "pod", "SecretAccessKey": "secret", "Expiration": "2100-01-01T00:00:00Z"}`)
		case !strings.Contains(req.Header.Get("Authorization"), "Credential=pod/"):
			w.WriteHeader(http.StatusForbidden)
		case req.Method == http.MethodPut:
			// A signed upload over plain HTTP comes in chunks, which are framed as HTTP's own.
			body, _ := io.ReadAll(httputil.NewChunkedReader(req.Body))
			objects.Store(req.URL.Path, body)
		case req.Method == http.MethodDelete:
			objects.Delete(req.URL.Path)
			w.WriteHeader(http.StatusNoContent)
		case found:
			http.ServeContent(w, req, "", time.Now(), bytes.NewReader(data.([]byte)))
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	return server.URL
}

// requireServed waits until the repository gives these bytes for the story's chart, or for nil has no such version.
func (u cliUser) requireServed(version string, archive []byte) {
	u.Helper()
	testenv.Eventually(u, func(c *assert.CollectT) {
		reply, err := http.Get(fmt.Sprintf("http://%s/charts/%s-%s.tgz", box.Operator("helmapp").Address("repo"), u.namespace,
			version))
		require.NoError(c, err)
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		if archive == nil {
			assert.Equal(c, http.StatusNotFound, reply.StatusCode)
		} else {
			assert.True(c, bytes.Equal(archive, body), reply.Status)
		}
	})
}

func (u cliUser) storeStory() {
	bucket := u.bucketStandIn()
	// Neither the operator nor the command has keys. Both get their identity from the stand-in, and so ask no cloud.
	identity := "AWS_CONTAINER_CREDENTIALS_FULL_URI"
	u.env = []string{identity + "=" + bucket + "/identity"}
	u.reinstall("helmapp", "--set", "s3.endpoint="+bucket, "--set",
		"extraEnv[0].name="+identity+",extraEnv[0].value="+bucket+"/identity")
	u.Cleanup(func() {
		_, err := box.Kubectl(context.WithoutCancel(u.Context()), "delete", "helmapplication", u.namespace)
		assert.NoError(u, err)
	})
	publisher, reviewer := u.as(storeUserWithRole(u.T, "cli-publisher", "publisher").name),
		u.as(storeUserWithRole(u.T, "cli-reviewer", "reviewer").name)
	chart := func(version, notes string) []byte {
		return chartserver.Build(u, u.namespace, version, map[string]string{"notes.txt": notes})
	}
	push := func(code int, archive []byte, flags string) string {
		u.Helper()
		return publisher.feed(code, "store push - "+flags, bytes.NewReader(archive))
	}

	first, fixed := chart("1.0.0", "first"), chart("1.0.0", "fixed")
	assert.Contains(u, push(2, first[:len(first)/2], ""), "not a valid chart")
	assert.Regexp(u, `1.0.0  draft  created  sha256:\w{12}\n`, push(0, first, "--workspace team"))
	assert.Contains(u, push(0, first, ""), "unchanged")
	assert.Contains(u, push(2, fixed, ""), "--replace")

	publisher.run(0, "store submit NS 1.0.0")
	publisher.run(0, "store cancel NS 1.0.0")
	publisher.run(0, "store submit NS 1.0.0")
	assert.Regexp(u, `^error: permission denied: .*needs the role quintet-helmapp-reviewer\n$`,
		publisher.run(2, "store pass NS 1.0.0"))
	reviewer.run(0, "store reject NS 1.0.0 -m typo")
	assert.Regexp(u, u.fill(`NS +1.0.0 +rejected +cli-reviewer +NS +\w{12} +typo\n$`), publisher.run(0, "store list NS"))

	digest := strings.Fields(push(0, fixed, "--replace"))[4]
	publisher.run(0, "store submit NS 1.0.0")
	assert.Regexp(u, "may have been replaced.*--digest", reviewer.run(2, "store pass NS 1.0.0"))
	assert.Contains(u, reviewer.run(2, "store pass NS 1.0.0 --digest 000000000000"), "has the digest")
	assert.Contains(u, reviewer.run(2, "store show NS 1.0.0"), "--s3-endpoint")
	assert.Contains(u, reviewer.run(1, "store diff NS 1.0.0 --s3-endpoint "+bucket), "+   fixed\n")
	reviewer.run(0, "store pass NS 1.0.0 --digest "+digest)
	publisher.run(0, "store release NS 1.0.0")
	u.requireServed("1.0.0", fixed)
	assert.Contains(u, push(0, fixed, ""), "active  unchanged")
	assert.Contains(u, push(2, first, "--replace"), "new version number")

	var version helmapp.HelmApplicationVersion
	require.NoError(u, box.Client.Get(u.Context(), client.ObjectKey{Name: u.namespace + "-1.0.0"}, &version))
	var audit []string
	for _, record := range version.Status.Audit {
		audit = append(audit, fmt.Sprint(record.State, " ", strings.TrimPrefix(record.Operator, "cli-")))
	}
	assert.Equal(u, []string{
		"active publisher", "passed reviewer", "submitted publisher", "rejected reviewer",
		"submitted publisher", "draft publisher", "submitted publisher", "draft publisher",
	}, audit)

	u.Log("a large chart goes straight to the bucket, as the API server would refuse it")
	noise := make([]byte, 1100<<10)
	_, _ = rand.Read(noise)
	large := chart("2.0.0+big", string(noise))
	assert.Contains(u, push(2, large, ""), "--s3-endpoint")
	assert.Contains(u, push(0, large, "--s3-endpoint "+bucket), "created")
	assert.Contains(u, push(0, large, "--s3-endpoint "+bucket), "unchanged")
	for _, action := range []string{"submit", "pass", "release"} {
		u.run(0, "store "+action+" NS 2.0.0+big")
	}
	u.requireServed("2.0.0+big", large)

	u.run(0, "store suspend NS")
	u.requireServed("1.0.0", nil)
	u.requireServed("2.0.0+big", nil)
	u.run(0, "store recover NS 1.0.0")
	u.requireServed("1.0.0", fixed)

	u.Log("plan foresees that a second version of that number stalls")
	rival := `{apiVersion: application.kubesphere.io/v1alpha1, kind: HelmApplicationVersion,
  metadata: {name: NS-rival, labels: {application.kubesphere.io/app-id: NS}}, spec: {data: "DATA"}}`
	rival = strings.Replace(u.fill(rival), "DATA", base64.StdEncoding.EncodeToString(first), 1)
	const taken = "NS-1.0.0.tgz is already published by NS-1.0.0. Give the chart a new version number.\n"
	assert.Contains(u, u.feed(1, "plan -f -", strings.NewReader(rival)), u.fill("stalls: "+taken))
	require.NoError(u, box.Apply(u.Context(), rival))
	assert.Contains(u, u.run(1, "status happver/NS-rival --watch"), u.fill(taken))
}
