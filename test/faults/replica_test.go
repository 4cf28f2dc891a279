package faults

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

// replica is one operator process, behind a layer of its own.
type replica struct {
	*layer
	cmd    *exec.Cmd
	exited <-chan struct{}
	probes string
	// charts is the address at which the operator serves charts, if it does.
	charts   string
	wasReady bool
}

func (r *run) startReplica() *replica {
	t := r.t
	p := &replica{layer: newLayer(r), probes: testenv.FreeAddress(t), charts: testenv.FreeAddress(t)}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"layer": {Server: p.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"layer": {Cluster: "layer"}},
		CurrentContext: "layer",
	}, kubeconfig))
	log, err := os.OpenFile(box.LogPath(r.id), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	defer log.Close()

	args := []string{"--health-probe-bind-address=" + p.probes}
	for _, arg := range r.story.args {
		args = append(args, r.expand(arg))
	}
	if r.story.chartsFlag != "" {
		args = append(args, r.story.chartsFlag+"="+p.charts)
	}
	if r.fault.standby {
		args = append(args, "--leader-elect")
	}
	p.cmd = exec.Command(filepath.Join(*binDir, r.story.operator), args...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	// A race ends an operator that was built to detect it, which fails the run.
	p.cmd.Env = []string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + r.id, "HOME=" + filepath.Dir(kubeconfig), "GORACE=halt_on_error=1"}
	// Collecting garbage would be a large part of so short a life.
	p.cmd.Env = append(p.cmd.Env, "GOGC=400")
	if r.story.env != nil {
		p.cmd.Env = append(p.cmd.Env, r.story.env(t)...)
	}
	p.exited, err = sandbox.StartChild(p.cmd)
	require.NoError(t, err, "run `make build` first")
	t.Cleanup(func() {
		p.kill()
		<-p.exited
		p.CloseClientConnections()
		p.Close()
	})
	r.replicas = append(r.replicas, p)
	return p
}

// kill ends the process at once. No write that it has sent and that has yet to be passed on takes effect.
func (p *replica) kill() {
	p.severed.Store(true)
	_ = p.cmd.Process.Kill()
}

func (p *replica) ready() bool {
	if !p.wasReady {
		if reply, err := http.Get("http://" + p.probes + "/readyz"); err == nil {
			_ = reply.Body.Close()
			p.wasReady = reply.StatusCode == http.StatusOK
		}
	}
	return p.wasReady
}

// supervise buries the replicas that a fault has struck, and starts another when none is left.
func (r *run) supervise() {
	r.replicas = slices.DeleteFunc(r.replicas, func(p *replica) bool {
		if p.severed.Load() {
			p.kill()
			return true
		}
		select {
		case <-p.exited:
			r.violate("the operator ended by itself: %s", p.cmd.ProcessState)
		default:
		}
		return false
	})
	if len(r.replicas) == 0 {
		r.startReplica()
	}
}
