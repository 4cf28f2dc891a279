package render

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// workerVariable makes the program a worker. Its value is the memory limit in MiB.
const workerVariable = "QUINTET_RENDER_WORKER"

const exitOutOfMemory = 3

// ServeIfWorker does not return in a process that a Pool started. Call it first in main, and in TestMain.
func ServeIfWorker() {
	limit, err := strconv.ParseUint(os.Getenv(workerVariable), 10, 32)
	if err != nil {
		return
	}
	go exitAbove(limit << 20)
	// Rendering makes much garbage and keeps little, so collecting seldom is faster and costs little memory.
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(int64(limit << 20 * 3 / 4))

	// The input ends when the parent dies, and that must also end a template that is looping.
	in, feed := io.Pipe()
	go func() {
		_, _ = io.Copy(feed, os.Stdin)
		os.Exit(0)
	}()
	w := &worker{in: json.NewDecoder(in), out: json.NewEncoder(os.Stdout), schemas: map[string]*jsonschema.Schema{}}
	_ = w.serve() // the parent reports the exit
	os.Exit(1)
}

func exitAbove(limit uint64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64()-samples[2].Value.Uint64() > limit {
			os.Exit(exitOutOfMemory)
		}
	}
}

type worker struct {
	Setting
	in  *json.Decoder
	out *json.Encoder
	// charts are a few recent ones, by digest.
	charts map[string]*unpacked
	// schemas are compiled, by their text. One that cannot be checked is nil.
	schemas map[string]*jsonschema.Schema
}

func (w *worker) serve() error {
	if err := w.in.Decode(&w.Setting); err != nil {
		return err
	}
	for {
		var job Job
		if err := w.in.Decode(&job); err != nil {
			return err
		}
		if err := w.out.Encode(fromWorker{Result: w.compare(job)}); err != nil {
			return err
		}
	}
}

func (w *worker) request(message fromWorker) (reply answer) {
	if err := errors.Join(w.out.Encode(message), w.in.Decode(&reply)); err != nil {
		return answer{Error: err.Error()}
	}
	return reply
}
