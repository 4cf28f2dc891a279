package render

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/pflag"
)

// maxWorkers keeps the memory of a plan in bounds on a large machine.
const maxWorkers = 4

// Limits apply to each job. The zero value is the defaults.
type Limits struct {
	Timeout   time.Duration
	MemoryMiB uint
}

const (
	defaultTimeout   = 30 * time.Second
	defaultMemoryMiB = 512
)

// Bind adds the flags.
func (l *Limits) Bind(flags *pflag.FlagSet) {
	flags.DurationVar(&l.Timeout, "render-timeout", defaultTimeout, "Time for rendering one release, before and after")
	flags.UintVar(&l.MemoryMiB, "render-memory-mib", defaultMemoryMiB, "Memory for rendering one release, in MiB")
}

// ReadFunc returns the JSON that a query asks for, or nil if there is no such object.
type ReadFunc func(context.Context, Query) ([]byte, error)

// Pool runs jobs, several at a time. Workers start on first use.
type Pool struct {
	limits  Limits
	setting Setting
	read    ReadFunc
	// idle has a worker, or nil, for each job that could start now.
	idle chan *process
}

// NewPool returns a pool that must be closed. read may be nil if every job is offline.
func NewPool(limits Limits, setting Setting, read ReadFunc) *Pool {
	limits = Limits{cmp.Or(limits.Timeout, defaultTimeout), cmp.Or(limits.MemoryMiB, defaultMemoryMiB)}
	p := &Pool{limits: limits, setting: setting, read: read, idle: make(chan *process, min(runtime.GOMAXPROCS(0), maxWorkers))}
	for range cap(p.idle) {
		p.idle <- nil
	}
	return p
}

// Size is the number of jobs that run at a time.
func (p *Pool) Size() int { return cap(p.idle) }

// Close waits for the jobs that are running, and ends the workers.
func (p *Pool) Close() {
	for range cap(p.idle) {
		if worker := <-p.idle; worker != nil {
			worker.stop()
		}
	}
}

// Run does one job. A job that goes past a limit has a Failure, like any other that does not render.
func (p *Pool) Run(ctx context.Context, job Job) (result Result, err error) {
	worker := <-p.idle
	defer func() { p.idle <- worker }()
	if worker == nil {
		if worker, err = p.start(); err != nil {
			return Result{}, fmt.Errorf("start a process for rendering: %w", err)
		}
	}
	limited, cancel := context.WithTimeout(ctx, p.limits.Timeout)
	defer cancel()
	process := worker.cmd.Process
	disarm := context.AfterFunc(limited, func() { _ = process.Kill() })
	result, err = worker.converse(limited, job, p.read)
	if disarm() && err == nil {
		return result, nil
	}

	code := worker.stop()
	worker = nil
	failure := "rendering crashed, as it does for a value or template that contains itself"
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		failure = fmt.Sprintf("rendering takes more than %s; see --render-timeout", p.limits.Timeout)
	case code == exitOutOfMemory:
		failure = fmt.Sprintf("rendering takes more than %d MiB; see --render-memory-mib", p.limits.MemoryMiB)
	}
	return Result{After: Side{Failure: failure}}, nil
}

// process is the parent's end of one worker.
type process struct {
	cmd *exec.Cmd
	in  *json.Encoder
	out *json.Decoder
}

func (p *Pool) start() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Its standard error is dropped, as Helm logs values there.
	cmd := exec.Command(self)
	cmd.Env = []string{fmt.Sprint(workerVariable, "=", p.limits.MemoryMiB)}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	worker := &process{cmd: cmd, in: json.NewEncoder(in), out: json.NewDecoder(out)}
	_ = worker.in.Encode(p.setting) // a worker that has died is found out by its first job
	return worker, nil
}

func (w *process) stop() (exitCode int) {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	return w.cmd.ProcessState.ExitCode()
}

func (w *process) converse(ctx context.Context, job Job, read ReadFunc) (Result, error) {
	for request := any(job); ; {
		if err := w.in.Encode(request); err != nil {
			return Result{}, err
		}
		var reply fromWorker
		switch err := w.out.Decode(&reply); {
		case err != nil:
			return Result{}, err
		case reply.Result != nil:
			return *reply.Result, nil
		case job.Before != nil && reply.Chart == job.Before.Chart.Digest:
			request = answer{Object: job.Before.Chart.Archive}
		case job.After != nil && reply.Chart == job.After.Chart.Digest:
			request = answer{Object: job.After.Chart.Archive}
		case reply.Query == nil || job.Offline:
			return Result{}, io.ErrUnexpectedEOF
		default:
			object, err := read(ctx, *reply.Query)
			if request = (answer{Object: object}); err != nil {
				request = answer{Error: err.Error()}
			}
		}
	}
}
