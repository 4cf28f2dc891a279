package controller

import (
	"context"
	"net/http"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

func TestAReleaseThatWasReplacedWhileTheWatchWasDownIsPinned(t *testing.T) {
	w := newWorld(t)
	d, first := w.definition("redis", "Redis"), w.releases(1)[0]

	up, cut := context.WithCancel(t.Context())
	defer cut()
	restored := make(chan struct{})
	config := env.OperatorConfig(t, operatorName)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return testenv.RoundTripper(func(req *http.Request) (*http.Response, error) {
			query := req.URL.Query()
			switch {
			case !strings.HasSuffix(req.URL.Path, "/helmreleases"):
				return next.RoundTrip(req)
			case up.Err() == nil:
				return next.RoundTrip(req.WithContext(up))
			case query.Has("watch") && !query.Has("sendInitialEvents"):
				return &http.Response{StatusCode: http.StatusGone, Body: http.NoBody, Request: req}, nil
			}
			<-restored
			return next.RoundTrip(req)
		})
	})
	op := env.Launch(t, Definition(), config, "--restart-kind=none")
	w.awaitReason(d, rollout.ReasonComplete)
	op.RequireQuiet(t)

	cut()
	second := &helmv2.HelmRelease{Spec: first.Spec}
	second.Namespace, second.Name, second.Labels = first.Namespace, first.Name, first.Labels
	second.Spec.ChartRef.Name = "stray"
	func() {
		defer close(restored)
		require.NoError(t, env.Client.Delete(t.Context(), first))
		require.NoError(t, env.Client.Create(t.Context(), second))
		require.NoError(t, w.verdict(second, true))
	}()
	require.Equal(t, first.Generation, second.Generation)
	w.awaitSource(second, "v1")
}
