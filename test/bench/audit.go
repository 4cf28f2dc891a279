package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"sync"
	"time"
)

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - {level: Metadata, users: [` + operatorUser + `, ` + floorUser + `]}
`

const pollInterval = 50 * time.Millisecond

// request is one that the API server has answered, as its audit log tells it.
type request struct {
	Verb      string
	User      struct{ Username string }
	ObjectRef struct{ Resource, Subresource, Namespace, Name string }
	Status    struct{ Code int } `json:"responseStatus"`
	Answered  time.Time          `json:"stageTimestamp"`
}

// writes is true of a refused write too.
func (r request) writes() bool { return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) }

func (r request) succeeded() bool { return r.Status.Code < 300 }

func (r request) String() string {
	text := r.Verb + " " + path.Join(r.ObjectRef.Resource, r.ObjectRef.Subresource)
	if !r.succeeded() {
		text += fmt.Sprintf(" (%d)", r.Status.Code)
	}
	return text
}

// auditLog follows the requests of the operator. It stands in for a watch, which would load the server.
type auditLog struct {
	file *os.File

	mu       sync.Mutex
	reader   *bufio.Reader
	partial  []byte
	requests []request
}

func openAuditLog(path string) (*auditLog, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	return &auditLog{file: file, reader: bufio.NewReader(file)}, err
}

func (l *auditLog) close() { _ = l.file.Close() }

// read returns all of the operator's requests so far.
func (l *auditLog) read() ([]request, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		line, err := l.reader.ReadBytes('\n')
		l.partial = append(l.partial, line...)
		if errors.Is(err, io.EOF) {
			return l.requests, nil
		}
		var r request
		if err == nil {
			err = json.Unmarshal(l.partial, &r)
		}
		if err != nil {
			return nil, fmt.Errorf("read the audit log: %w", err)
		}
		l.partial = l.partial[:0]
		if r.User.Username == operatorUser && r.ObjectRef.Resource != "" && r.Verb != "watch" {
			l.requests = append(l.requests, r)
		}
	}
}

// since returns the requests that were answered after start.
func (l *auditLog) since(start time.Time) ([]request, error) {
	all, err := l.read()
	return slices.DeleteFunc(slices.Clone(all), func(r request) bool { return r.Answered.Before(start) }), err
}

// awaitWrite returns the time of the first successful write after start that match accepts.
func (l *auditLog) awaitWrite(ctx context.Context, start time.Time, match func(request) bool) (time.Time, error) {
	for seen := 0; ; {
		all, err := l.read()
		for _, r := range all[min(seen, len(all)):] {
			if r.Answered.After(start) && r.writes() && r.succeeded() && match(r) {
				return r.Answered, nil
			}
		}
		if err := errors.Join(err, sleep(ctx, pollInterval)); err != nil {
			return time.Time{}, err
		}
		seen = len(all)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
