package sandbox

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ask returns what the test workload in a Deployment's only pod answers on a path.
func (s *Sandbox) Ask(ctx context.Context, namespace, deployment, path string) (string, error) {
	var owner appsv1.Deployment
	if err := s.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: deployment}, &owner); err != nil {
		return "", err
	}
	return s.AskPod(ctx, namespace, owner.Spec.Selector.MatchLabels, path)
}

// AskPod is Ask for the one pod that has the labels.
func (s *Sandbox) AskPod(ctx context.Context, namespace string, labels client.MatchingLabels, path string) (string, error) {
	if !s.RealNode {
		return "", fmt.Errorf("cannot ask %v: the address of a simulated pod leads nowhere", labels)
	}
	var pods corev1.PodList
	if err := s.Client.List(ctx, &pods, client.InNamespace(namespace), labels); err != nil {
		return "", err
	}
	if len(pods.Items) != 1 || pods.Items[0].Status.PodIP == "" {
		return "", fmt.Errorf("%v matches %d pods, and not just one with an address", labels, len(pods.Items))
	}
	return get(ctx, "http://"+pods.Items[0].Status.PodIP+":8080"+path)
}

// get fails unless the answer is 200.
func get(ctx context.Context, url string) (string, error) {
	// A pod that is deleted in mid-request never answers. Giving up lets the caller try the pod that replaces it.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	// The zero Transport uses no proxy, which could not be reached from inside the namespaces.
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", reply.Status, body)
	}
	return string(body), err
}
