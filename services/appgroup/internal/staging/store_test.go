package staging

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

var env = &testenv.Env{}

func TestMain(m *testing.M) { env.Main(m) }

// replica runs a store in a manager that takes part in a leader election, as the operator does.
func replica(t *testing.T, namespace string, options Options) (store Store, stop func()) {
	if options.BindAddress == "" {
		options.BindAddress = "127.0.0.1:0"
	}
	mgr, err := manager.New(env.Config, manager.Options{
		Metrics:        metricsserver.Options{BindAddress: "0"},
		LeaderElection: true, LeaderElectionID: "test", LeaderElectionNamespace: namespace,
	})
	require.NoError(t, err)
	store, err = Setup(mgr, namespace, options)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return store, stop
}

func newPart(version string, size int) split.Part {
	archive := make([]byte, size)
	_, _ = rand.Read(archive)
	return split.Part{Name: "shop", Version: version, Archive: archive}
}

func repositoryOf(t *testing.T, store Store, group string) chartrepo.Repository {
	repo, err := store.Repository(t.Context(), Scope{Group: group})
	require.NoError(t, err)
	return repo
}

func download(t *testing.T, repo chartrepo.Repository, part split.Part) error {
	pinned := chartrepo.Chart{Name: part.Name, Version: part.Version, Digest: chartrepo.Digest(part.Archive)}
	_, err := chartrepo.NewSession("").Download(t.Context(), repo, pinned)
	return err
}

// stored returns the resource version of each Secret that holds a chunk.
func stored(t *testing.T, namespace string) map[string]string {
	var list corev1.SecretList
	require.NoError(t, env.Client.List(t.Context(), &list, client.InNamespace(namespace), client.HasLabels{groupLabel}))
	versions := map[string]string{}
	for _, secret := range list.Items {
		versions[secret.Name] = secret.ResourceVersion
	}
	return versions
}

func deleteSecret(t *testing.T, namespace, name string) {
	require.NoError(t, env.Client.Delete(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
	}))
}

func TestEveryReplicaServesWhatAnyStaged(t *testing.T) {
	namespace := env.Namespace(t)
	first, stop := replica(t, namespace, Options{})
	second, _ := replica(t, namespace, Options{})
	parts := []split.Part{newPart("v1+aa", 100), newPart("v1+bb", 2<<20)}
	require.NoError(t, first.Stage(t.Context(), Scope{Group: "group"}, parts))
	before, credentials := stored(t, namespace), repositoryOf(t, first, "group").Credentials
	assert.Len(t, before, 4, "the large part is in three chunks")

	stop()
	restarted, _ := replica(t, namespace, Options{})
	for _, store := range []Store{second, restarted} {
		repo := repositoryOf(t, store, "group")
		assert.Equal(t, credentials, repo.Credentials)
		for _, part := range parts {
			require.NoError(t, download(t, repo, part))
		}
	}

	require.NoError(t, restarted.Stage(t.Context(), Scope{Group: "group"}, []split.Part{parts[0], newPart("v1+bb", 100)}))
	assert.Equal(t, before, stored(t, namespace), "a version keeps its first bytes, even if a later build compresses it differently")
}

func TestAPartIsListedOnlyWhenWholeAndStagingAgainCompletesIt(t *testing.T) {
	namespace := env.Namespace(t)
	store, _ := replica(t, namespace, Options{})
	part := newPart("1.0.0+aa", chunkBytes+1)
	require.NoError(t, store.Stage(t.Context(), Scope{Group: "group"}, []split.Part{part}))
	repo := repositoryOf(t, store, "group")

	deleteSecret(t, namespace, chunkName(groupID("group"), chartrepo.Digest(part.Archive), 0))
	require.ErrorContains(t, download(t, repo, part), `the index has no chart "shop"`)
	require.NoError(t, store.Stage(t.Context(), Scope{Group: "group"}, []split.Part{part}))
	require.NoError(t, download(t, repo, part))
}

func TestRetainDropsOnlyWhatTheGroupNoLongerNeeds(t *testing.T) {
	namespace := env.Namespace(t)
	store, _ := replica(t, namespace, Options{})
	old, current := newPart("1.0.0+aa", chunkBytes+1), newPart("2.0.0+bb", 100)
	longName := strings.Repeat("long.", 50) + "name"
	require.NoError(t, store.Stage(t.Context(), Scope{Group: "group"}, []split.Part{old, current}))
	require.NoError(t, store.Stage(t.Context(), Scope{Group: longName}, []split.Part{old}))

	require.NoError(t, store.Retain(t.Context(), "group", []string{current.Version}))
	require.ErrorIs(t, download(t, repositoryOf(t, store, "group"), old), chartrepo.ErrNotFound)
	require.NoError(t, download(t, repositoryOf(t, store, "group"), current))
	require.NoError(t, download(t, repositoryOf(t, store, longName), old))

	require.NoError(t, store.Retain(t.Context(), "group", nil))
	require.NoError(t, store.Retain(t.Context(), longName, nil))
	assert.Empty(t, stored(t, namespace))
}

func TestAPasswordOpensOneGroupUntilTheKeyIsReplaced(t *testing.T) {
	namespace := env.Namespace(t)
	store, _ := replica(t, namespace, Options{})
	part := newPart("1.0.0+aa", 100)
	require.NoError(t, store.Stage(t.Context(), Scope{Group: "mine"}, []split.Part{part}))
	mine, theirs := repositoryOf(t, store, "mine"), repositoryOf(t, store, "theirs")

	for _, credentials := range []chartrepo.Credentials{{}, {"username": []byte(username)}, theirs.Credentials} {
		require.ErrorContains(t, download(t, chartrepo.Repository{URL: mine.URL, Credentials: credentials}, part), "401 Unauthorized")
	}
	link := "/" + strings.TrimPrefix(chartrepo.Digest(part.Archive), "sha256:") + "/shop.tgz"
	for url, want := range map[string]int{mine.URL + link: http.StatusUnauthorized, theirs.URL + link: http.StatusNotFound} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.SetBasicAuth(username, string(theirs.Credentials["password"]))
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode)
	}

	deleteSecret(t, namespace, keySecretName)
	testenv.Eventually(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, download(t, mine, part), "401 Unauthorized")
	})
	require.NoError(t, download(t, repositoryOf(t, store, "mine"), part))
}

// The names here are written out, so that changing a constant cannot hide a change of format.
func TestPartsStoredInTheFirstFormatAreServed(t *testing.T) {
	namespace := env.Namespace(t)
	require.NoError(t, env.Client.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace,
			Name:      "appgroup-chart-ad936fcbed631fa67e05-cc57fc1903e444cf6a726490b43b27ee-0",
			Labels:    map[string]string{"quintet.dev/staged-for": "ad936fcbed631fa67e05"},
			Annotations: map[string]string{
				"quintet.dev/chart-name":    "shop",
				"quintet.dev/chart-version": "1.0.0+aa",
				"quintet.dev/chart-digest":  "sha256:cc57fc1903e444cf6a726490b43b27ee9f87facc037f86872201847c565b45fb",
				"quintet.dev/chart-chunks":  "1",
			},
		},
		Type: "quintet.dev/staged-chart.v1",
		Data: map[string][]byte{"chunk": []byte("chart")},
	}))
	store, _ := replica(t, namespace, Options{})
	require.NoError(t, download(t, repositoryOf(t, store, "group"), split.Part{
		Name: "shop", Version: "1.0.0+aa", Archive: []byte("chart"),
	}))
}

func TestAddresses(t *testing.T) {
	namespace := env.Namespace(t)
	open := func(options Options) (Store, error) {
		return newServer(&secrets{reader: env.Client, writer: env.Client, namespace: namespace}, options)
	}
	store, err := open(Options{BindAddress: ":8090", AdvertiseURL: "http://staging.example/"})
	require.NoError(t, err)
	assert.Equal(t, "http://staging.example/"+groupID("group"), repositoryOf(t, store, "group").URL)

	t.Setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
	for address, want := range map[string]string{"0": "staging is turned off", ":8090": "--staging-advertise-url"} {
		store, err := open(Options{BindAddress: address})
		require.NoError(t, err, "groups that split nothing still work")
		require.ErrorContains(t, store.Stage(t.Context(), Scope{Group: "group"}, []split.Part{newPart("v1", 1)}), want)
		_, err = store.Repository(t.Context(), Scope{Group: "group"})
		require.ErrorContains(t, err, want)
		require.NoError(t, store.Retain(t.Context(), "group", nil))
	}

	_, err = open(Options{BindAddress: ":8090", AdvertiseURL: "staging:8090"})
	require.EqualError(t, err, "--staging-advertise-url must be an http:// or https:// URL")
	_, err = Setup(nil, namespace, Options{RepoURL: "museum"})
	require.EqualError(t, err, "--staging-repo-url must be an http:// or https:// URL")
}

func TestChartStorePath(t *testing.T) {
	source, _ := replica(t, env.Namespace(t), Options{})
	whole := newPart("1.0.0", 100)
	chart := chartrepo.Chart{Name: whole.Name, Version: whole.Version, Digest: chartrepo.Digest(whole.Archive)}
	require.NoError(t, source.Stage(t.Context(), Scope{Group: "source"}, []split.Part{whole}))
	repo := repositoryOf(t, source, "source")
	get := func(archives chartrepo.Directory, repo chartrepo.Repository) {
		archive, err := chartrepo.NewSession(archives).Download(t.Context(), repo, chart)
		require.NoError(t, err)
		require.Equal(t, whole.Archive, archive)
	}
	run := func(cleanup bool) (chartrepo.Directory, []string) {
		options := Options{ChartStorePath: filepath.Join(t.TempDir(), "charts"), CleanupDownloadedCharts: cleanup}
		get(options.Archives(), repo)
		kept, err := filepath.Glob(filepath.Join(options.ChartStorePath, "*"))
		require.NoError(t, err)
		return options.Archives(), kept
	}

	_, kept := run(true)
	assert.Empty(t, kept)

	archives, kept := run(false)
	require.Len(t, kept, 1)
	get(archives, chartrepo.Repository{})
	for _, path := range kept {
		require.NoError(t, os.WriteFile(path, []byte("torn"), 0o600))
	}
	get(archives, repo)
}

// Discover belongs to helmchart, which has no other use for an API server.
func TestDiscover(t *testing.T) {
	cluster, err := helmchart.Discover(discovery.NewDiscoveryClientForConfigOrDie(env.As("nobody")))
	require.NoError(t, err)
	assert.Regexp(t, `^v1\.\d+`, cluster.KubeVersion.Version)
	assert.Subset(t, cluster.APIVersions, []string{"v1", "v1/Secret", "apps/v1", "apps/v1/Deployment"})
}

func TestANamespacesPasswordOpensOnlyItsOwnParts(t *testing.T) {
	namespace := env.Namespace(t)
	store, _ := replica(t, namespace, Options{})
	ours, theirs := newPart("1.0.0+aa", 100), newPart("1.0.0+bb", 100)
	var repositories []chartrepo.Repository
	for i, part := range []split.Part{ours, theirs} {
		scope := Scope{Group: "group", Namespace: []string{"red", "blue"}[i]}
		require.NoError(t, store.Stage(t.Context(), scope, []split.Part{part}))
		repository, err := store.Repository(t.Context(), scope)
		require.NoError(t, err)
		require.NoError(t, download(t, repository, part))
		repositories = append(repositories, repository)
	}
	red := repositories[0]
	require.ErrorIs(t, download(t, red, theirs), chartrepo.ErrNotFound)
	for _, red.URL = range []string{repositories[1].URL, repositoryOf(t, store, "group").URL} {
		require.ErrorContains(t, download(t, red, theirs), "401 Unauthorized")
	}

	require.NoError(t, store.Retain(t.Context(), "group", []string{ours.Version}))
	assert.Len(t, stored(t, namespace), 1)
}
