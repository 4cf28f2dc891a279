package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

const addressPlaceholder = "{address}"

// process is an operator or one of Flux's controllers.
type process struct {
	name string
	// address replaced the placeholder in its arguments, if there was one. pprof is empty unless it is profiled.
	address, pprof string

	cmd    *exec.Cmd
	exited chan struct{}
}

// startOperator runs the workload's operator with its defaults, but for the addresses that it listens on.
func (c *cluster) startOperator(w workload) (*process, error) {
	if command := c.commands[w.operator]; command != nil {
		return c.spawn(w.operator, operatorUser, command...)
	}
	pprof := ""
	command := slices.Concat([]string{filepath.Join(c.bin, w.operator), "--health-probe-bind-address=0"}, w.args)
	if c.profiles != "" {
		var err error
		if pprof, err = testenv.PickAddress(); err != nil {
			return nil, err
		}
		command = append(command, "--pprof-bind-address="+pprof)
	}
	p, err := c.spawn(w.operator, operatorUser, command...)
	if err == nil {
		p.pprof = pprof
	}
	return p, err
}

// spawn starts a program with an environment of its own, so that no setting of the user's changes the figures.
func (c *cluster) spawn(name, user string, command ...string) (*process, error) {
	address, err := testenv.PickAddress()
	if err != nil {
		return nil, err
	}
	p := &process{name: name, cmd: exec.Command(command[0]), exited: make(chan struct{})}
	for _, arg := range command[1:] {
		if strings.Contains(arg, addressPlaceholder) {
			p.address = address
		}
		p.cmd.Args = append(p.cmd.Args, strings.ReplaceAll(arg, addressPlaceholder, address))
	}
	log, err := os.OpenFile(c.path(name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.cmd.Env = []string{
		"HOME=" + c.dir, "TMPDIR=" + c.dir, "KUBECONFIG=" + c.kubeconfig(user),
		"POD_NAMESPACE=" + operator.DefaultNamespace, "RUNTIME_NAMESPACE=" + operator.DefaultNamespace,
		// Written into each Function's configuration, and never dialled.
		"PULSAR_SERVICE_URL=pulsar://pulsar.example.com:6650",
	}
	if err = readThrough(p.cmd.Path); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	c.processes = append(c.processes, p)
	return p, nil
}

// readThrough brings a binary into the page cache. Linux maps cached neighbours of each page that is used,
// so a cold binary would show a smaller resident set.
func readThrough(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

func (p *process) usage() (usage, error) {
	select {
	case <-p.exited:
		return usage{}, fmt.Errorf("%s ended with %s", p.name, p.cmd.ProcessState)
	default:
		return usageOf(p.cmd.Process.Pid)
	}
}

const (
	// quietTime is longer than any debounce that leads to a write in these scenarios.
	quietTime = 3 * time.Second
	// idleShare of a core tells an operator that has finished from one that is thinking.
	idleShare = 0.05
	maxChecks = 10
)

// awaitQuiet returns when the operator has made no request, and has hardly run, for a while.
func (c *cluster) awaitQuiet(ctx context.Context, p *process) error {
	var since time.Time
	var requestsThen int
	var cpuThen time.Duration
	for {
		requests, auditErr := c.audit.read()
		now, usageErr := p.usage()
		if err := errors.Join(auditErr, usageErr); err != nil {
			return err
		}
		if since.IsZero() || len(requests) != requestsThen || float64(now.cpu-cpuThen) > idleShare*float64(quietTime) {
			since, requestsThen, cpuThen = time.Now(), len(requests), now.cpu
		} else if time.Since(since) >= quietTime {
			return nil
		}
		if err := sleep(ctx, 4*pollInterval); err != nil {
			return err
		}
	}
}

// settle waits until the operator is quiet and check passes. A pause alone may be a back-off.
func (c *cluster) settle(ctx context.Context, p *process, check func() error) error {
	var failure error
	for range maxChecks {
		if err := c.awaitQuiet(ctx, p); err != nil {
			return errors.Join(err, failure)
		}
		if failure = check(); failure == nil {
			break
		}
	}
	return failure
}

// plainHTTP asks for no compression, like Helm and Flux.
var plainHTTP = &http.Client{Transport: &http.Transport{DisableCompression: true}}

func fetch(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	reply, err := plainHTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, reply.Status)
	}
	return io.ReadAll(reply.Body)
}

func fetchOnceUp(ctx context.Context, url string) ([]byte, error) {
	for {
		body, err := fetch(ctx, url)
		if err == nil || sleep(ctx, pollInterval) != nil {
			return body, err
		}
	}
}
