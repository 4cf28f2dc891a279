package staging

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// newTestMuseum imitates ChartMuseum's upload API at one path, and returns its host.
func newTestMuseum(t *testing.T, uploadPath string, uploads *sync.Map) string {
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+uploadPath, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "secret" {
			http.Error(w, `{"error":"unauthorized"}`, http.StatusUnauthorized)
			return
		}
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		if _, exists := uploads.LoadOrStore(string(body), true); exists {
			http.Error(w, `{"error":"file already exists"}`, http.StatusConflict)
			return
		}
		w.WriteHeader(http.StatusCreated)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func museumStore(t *testing.T, url string) Store {
	store, err := Setup(nil, "", Options{BindAddress: "127.0.0.1:0", RepoURL: url})
	require.NoError(t, err)
	return store
}

func TestPushToChartMuseum(t *testing.T) {
	parts := []split.Part{newPart("1.0.0+aa", 10), newPart("1.0.0+bb", 10)}
	for repoPath, uploadPath := range map[string]string{
		"":            "/api/charts",
		"/org/team/":  "/api/org/team/charts",
		"/museum":     "/museum/api/charts",
		"/museum/org": "/museum/api/org/charts",
	} {
		var uploads sync.Map
		host := newTestMuseum(t, uploadPath, &uploads)
		store := museumStore(t, "http://ada:secret@"+host+repoPath)
		for range 2 {
			require.NoError(t, store.Stage(t.Context(), Scope{Group: "group"}, parts), repoPath)
		}
		require.NoError(t, store.Retain(t.Context(), "group", nil))
		for _, part := range parts {
			_, ok := uploads.Load(string(part.Archive))
			assert.True(t, ok, repoPath)
		}
		assert.Equal(t, chartrepo.Repository{
			URL:         "http://" + host + strings.TrimSuffix(repoPath, "/"),
			Credentials: chartrepo.Credentials{"username": []byte("ada"), "password": []byte("secret")},
		}, repositoryOf(t, store, "group"))
	}

	host := newTestMuseum(t, "/api/charts", &sync.Map{})
	require.EqualError(t, museumStore(t, "http://ada:wrong@"+host).Stage(t.Context(), Scope{Group: "group"}, parts),
		"push shop 1.0.0+aa to http://"+host+`: 401 Unauthorized: {"error":"unauthorized"}`)
	require.ErrorContains(t, museumStore(t, "http://"+host+"/other").Stage(t.Context(), Scope{Group: "group"}, parts),
		"not a ChartMuseum")
}

func TestTheFlagWinsOverTheEnvironment(t *testing.T) {
	t.Setenv("STAGING_REPO_URL", "http://ada:secret@from.env")
	var options Options
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	options.BindFlags(flags)
	assert.Equal(t, "http://ada:secret@from.env", options.RepoURL)
	assert.Empty(t, flags.Lookup("staging-repo-url").DefValue)

	require.NoError(t, flags.Parse([]string{
		"--staging-repo-url=http://from.flag", "--chart-store-path=/charts", "--cleanup-downloaded-charts",
	}))
	assert.Equal(t, Options{
		BindAddress: ":8090", RepoURL: "http://from.flag", ChartStorePath: "/charts", CleanupDownloadedCharts: true,
	}, options)
}
