package ship

import (
	"archive/tar"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"flag"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
)

var (
	images  = flag.Bool("images", false, "Test the images that were last built.")
	cluster = flag.String("cluster", "", "The kubeconfig of a throwaway cluster, with Flux and all five operators, to test.")
	store   = flag.String("store", "http://quintet-helmapp.quintet-system.svc:8080", "Where that cluster reaches the app store.")
)

func TestImages(t *testing.T) {
	if !*images {
		t.Skip("`make test-images` runs this")
	}
	engine, lockedDown := containerEngine(t)
	useSandbox(t)
	for _, name := range operators {
		t.Run(name, func(t *testing.T) {
			image := strings.TrimSpace(read(t, testenv.Path(t, "bin", "images", name+".tag")))
			version := image[strings.LastIndex(image, ":")+1:]
			assert.Equal(t, name+" "+version, run(t, "", engine, slices.Concat(lockedDown, []string{image, "--version"})...))

			container := "quintet-" + rand.Text()
			t.Cleanup(func() {
				box.Operator(name).Stop()
				_ = exec.Command(engine, "rm", "--force", container).Run() // it is gone already unless the stop failed
			})
			helm(t, "install", name, chartPath(t, name))
			require.NoError(t, box.Operator(name).StartAs(t.Context(), func(l *sandbox.Launch) {
				l.Args = slices.Concat(lockedDown, []string{"--name", container}, asInAPod(t, l), []string{image}, l.Args)
				l.Program, l.Env = engine, os.Environ()
			}))
			reconciles(t, name)
			assert.Equal(t, "65532:65532", run(t, "", engine, "container", "inspect", "--format", "{{.Config.User}}", container))
			requireOnlyTheBinaryAndRoots(t, name, run(t, "", engine, "export", container))
		})
	}
}

// containerEngine returns docker or podman, and the arguments that run an image read-only and with no privilege.
func containerEngine(t *testing.T) (program string, args []string) {
	program, args = "docker", []string{
		"run", "--rm", "--pull=never", "--network=host", "--read-only", "--tmpfs=/tmp:mode=1777", "--cap-drop=ALL",
		"--security-opt=no-new-privileges", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024",
	}
	if builder := os.Getenv("BUILDER"); builder == "buildah" || builder == "" && exec.Command("docker", "info").Run() != nil {
		program, args = "podman", append(args, "--runtime=runc", "--read-only-tmpfs=false")
	}
	program, err := exec.LookPath(program)
	require.NoError(t, err)
	return program, args
}

// asInAPod returns the flags that give a container its environment, and its credentials the way the kubelet does.
func asInAPod(t *testing.T, launch *sandbox.Launch) []string {
	config, err := clientcmd.BuildConfigFromFlags("", launch.Kubeconfig)
	require.NoError(t, err)
	server, err := url.Parse(config.Host)
	require.NoError(t, err)
	var flags []string
	for _, variable := range append(launch.Env, "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port()) {
		flags = append(flags, "--env", variable)
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{"token": []byte(config.BearerToken), "ca.crt": config.CAData} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		require.NoError(t, os.Chmod(path, 0o644))
		flags = append(flags, "--volume", path+":/var/run/secrets/kubernetes.io/serviceaccount/"+name+":ro")
	}
	return flags
}

func requireOnlyTheBinaryAndRoots(t *testing.T, name, filesystem string) {
	files := map[string][]byte{}
	archive := tar.NewReader(strings.NewReader(filesystem))
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		require.NoError(t, err)
		// The engine adds empty files to mount things on.
		if header.Size > 0 {
			files[header.Name], err = io.ReadAll(archive)
			require.NoError(t, err)
		}
	}
	const roots = "etc/ssl/certs/ca-certificates.crt"
	assert.ElementsMatch(t, []string{name, roots}, slices.Collect(maps.Keys(files)))
	assert.True(t, x509.NewCertPool().AppendCertsFromPEM(files[roots]))
}

// TestACluster has Flux install from the app store, for both operators that write HelmReleases.
func TestACluster(t *testing.T) {
	if *cluster == "" {
		t.Skip("`make test-kind` runs this")
	}
	config, err := clientcmd.BuildConfigFromFlags("", *cluster)
	require.NoError(t, err)
	config.QPS = -1
	scheme, builder := runtime.NewScheme(), runtime.SchemeBuilder{clientgoscheme.AddToScheme, helmv2.AddToScheme, helmapp.AddToScheme}
	require.NoError(t, builder.AddToScheme(scheme))
	live := &testenv.Env{Config: config}
	live.Client, err = client.NewWithWatch(config, client.Options{Scheme: scheme})
	require.NoError(t, err)

	publisher := &trial{T: t, env: live, id: live.Namespace(t)}
	publisher.publishChart()
	together(t, "each", func(t *testing.T, name string) {
		jobs[name](&trial{T: t, env: live, id: live.Namespace(t), repo: *store, chart: publisher.id})
	})
}
