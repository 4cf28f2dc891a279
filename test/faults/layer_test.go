package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// runLabel is on every object that a story makes.
const runLabel = "faults.quintet.dev/run"

var (
	errCut   = errors.New("the connection is cut")
	requests = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	// apiDown keeps requests from an API server that is not ready, as a load balancer does.
	apiDown atomic.Bool
)

// layer is the proxy between one operator process and the API server. It shows the process only the objects of
// its run, so that many runs can share a server. It passes writes on one at a time, so the run sees every state.
type layer struct {
	*httptest.Server
	run  *run
	next http.RoundTripper

	// severed is set once the process counts as dead, and elected once it has written the Lease.
	severed, elected atomic.Bool

	mu      sync.Mutex
	watches []*watch
	// expired counts, by resource, the watches that may not resume.
	expired map[string]int
}

func newLayer(r *run) *layer {
	config := rest.CopyConfig(box.Config)
	config.Impersonate.UserName = r.story.operator
	next, err := rest.TransportFor(config)
	require.NoError(r.t, err)
	server, err := url.Parse(config.Host)
	require.NoError(r.t, err)

	l := &layer{run: r, next: next, expired: map[string]int{}}
	l.Server = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:       func(req *httputil.ProxyRequest) { req.SetURL(server) },
		Transport:     l,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	return l
}

func (l *layer) RoundTrip(req *http.Request) (*http.Response, error) {
	info, err := requests.NewRequestInfo(req)
	if err != nil || l.severed.Load() || apiDown.Load() {
		return nil, errCut
	}
	switch {
	case !info.IsResourceRequest:
		return l.forward(req)
	case info.Resource == "leases" && req.Method != http.MethodGet:
		reply, err := l.forward(req)
		if err == nil && reply.StatusCode < http.StatusMultipleChoices {
			l.elected.Store(true)
		}
		return reply, err
	case info.Resource == "events":
		l.run.lastAttempt.Store(new(time.Now()))
		return l.forward(req)
	case req.Method != http.MethodGet:
		return l.write(req, info)
	}

	if info.Verb != "get" {
		if err := l.narrow(req, info); err != nil {
			return nil, err
		}
	}
	if info.Verb == "watch" {
		return l.watch(req, info)
	}
	if code := l.run.answer(req); code != 0 {
		return refuse(code, info), nil
	}
	return l.forward(req)
}

func (l *layer) forward(req *http.Request) (*http.Response, error) {
	reply, err := l.next.RoundTrip(req)
	if err == nil && reply.StatusCode == http.StatusForbidden {
		l.run.violate("the operator's role does not allow %s %s", req.Method, req.URL.Path)
	}
	return reply, err
}

// narrow confines a list or watch to the run's namespace, or for a cluster-scoped kind to the run's label.
func (l *layer) narrow(req *http.Request, info *request.RequestInfo) error {
	shared := info.Resource == "customresourcedefinitions" || info.Resource == "mutatingadmissionpolicybindings"
	if shared || (info.Namespace != "" && info.Resource != "namespaces") {
		return nil
	}
	mapping, err := mappingOf(info)
	if err != nil {
		return err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		req.URL.Path = path.Join(path.Dir(req.URL.Path), "namespaces", l.run.id, info.Resource)
		return nil
	}
	query := req.URL.Query()
	query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+","+runLabel+"="+l.run.id, ","))
	req.URL.RawQuery = query.Encode()
	return nil
}

func mappingOf(info *request.RequestInfo) (*meta.RESTMapping, error) {
	mapper := box.Client.RESTMapper()
	kinds, err := mapper.KindsFor(schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource})
	if err != nil {
		return nil, err
	}
	return mapper.RESTMapping(kinds[0].GroupKind(), kinds[0].Version)
}

func (l *layer) write(req *http.Request, info *request.RequestInfo) (*http.Response, error) {
	r := l.run
	r.lastAttempt.Store(new(time.Now()))
	if code := r.answer(req); code != 0 {
		r.log("answered %d to %s %s", code, req.Method, req.URL.Path)
		return refuse(code, info), nil
	}
	mapping, err := mappingOf(info)
	if err != nil {
		return nil, err
	}
	// The sender may die at any moment, and we must still learn what became of its write.
	req = req.WithContext(context.WithoutCancel(req.Context()))
	if _, err := buffer(&req.Body); err != nil {
		return nil, err
	}
	if req.Method == http.MethodPost {
		req.Header.Set("Accept", "application/json")
		req.Header.Del("Accept-Encoding")
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if l.severed.Load() || apiDown.Load() {
		return nil, errCut
	}
	reply, err := l.forward(req)
	if err != nil {
		return nil, err
	}
	body, err := buffer(&reply.Body)
	if err != nil || reply.StatusCode >= http.StatusMultipleChoices {
		r.log("the API server answered %d to %s %s", reply.StatusCode, req.Method, req.URL.Path)
		return reply, err
	}
	written := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: info.Name}}
	if req.Method == http.MethodPost {
		if err := json.Unmarshal(body, &written); err != nil {
			return nil, err
		}
	}
	r.operatorWrote(strings.TrimSpace(info.Verb+" "+info.Subresource), named(mapping.GroupVersionKind, info.Namespace, written.Name))
	if r.fault.landed != nil && r.fault.landed(r, l) {
		r.log("its reply is lost")
		return nil, errCut
	}
	return reply, nil
}

// buffer reads a body and leaves it readable.
func buffer(body *io.ReadCloser) ([]byte, error) {
	if *body == nil {
		return nil, nil
	}
	data, err := io.ReadAll(*body)
	_ = (*body).Close()
	*body = io.NopCloser(bytes.NewReader(data))
	return data, err
}

func refuse(code int, info *request.RequestInfo) *http.Response {
	const message = "injected by the test"
	header := http.Header{"Content-Type": {"application/json"}}
	var refusal *apierrors.StatusError
	switch code {
	case http.StatusConflict:
		refusal = apierrors.NewConflict(schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}, info.Name, errors.New(message))
	case http.StatusGone:
		refusal = apierrors.NewResourceExpired(message)
	case http.StatusTooManyRequests:
		// With no Retry-After, the client library passes the error to the operator and does not hide it.
		refusal = apierrors.NewTooManyRequests(message, 0)
	default:
		refusal = apierrors.NewInternalError(errors.New(message))
	}
	refusal.ErrStatus.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	body, _ := json.Marshal(refusal.ErrStatus)
	return &http.Response{StatusCode: code, Header: header, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}
}

// watch is one stream of events on its way to the operator.
type watch struct {
	resource string
	out      *io.PipeWriter
	stalled  atomic.Bool
}

func (l *layer) watch(req *http.Request, info *request.RequestInfo) (*http.Response, error) {
	l.mu.Lock()
	expired := l.expired[info.Resource] > 0 && !req.URL.Query().Has("sendInitialEvents")
	if expired {
		l.expired[info.Resource]--
	}
	l.mu.Unlock()
	if expired {
		return refuse(http.StatusGone, info), nil
	}
	reply, err := l.forward(req)
	if err != nil || reply.StatusCode != http.StatusOK {
		return reply, err
	}
	in, out := io.Pipe()
	w := &watch{resource: info.Resource, out: out}
	l.mu.Lock()
	l.watches = append(l.watches, w)
	l.mu.Unlock()
	go w.pump(req.Context(), reply.Body, l.run.lag(info.Resource))
	reply.Body = in
	return reply, nil
}

func (w *watch) pump(ctx context.Context, events io.ReadCloser, lag time.Duration) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 4096)
	go func() {
		defer close(chunks)
		for data := make([]byte, 32<<10); ; {
			n, err := events.Read(data)
			chunks <- chunk{slices.Clone(data[:n]), time.Now().Add(lag)}
			if err != nil {
				return
			}
		}
	}()
	for c := range chunks {
		for ctx.Err() == nil && (w.stalled.Load() || time.Now().Before(c.due)) {
			time.Sleep(pollInterval)
		}
		if _, err := w.out.Write(c.data); err != nil {
			_ = events.Close()
		}
	}
	_ = events.Close()
	_ = w.out.Close()
}

// stall holds back the events of the open watches of the given resources, or of all if none is given.
func (l *layer) stall(resources ...string) (stalled []*watch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.watches {
		if len(resources) == 0 || slices.Contains(resources, w.resource) {
			w.stalled.Store(true)
			stalled = append(stalled, w)
		}
	}
	return stalled
}

// drop ends watches, and loses the events that were held back. With expire they cannot be resumed either, so the
// operator has to list again and never sees those events.
func (l *layer) drop(watches []*watch, expire bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range watches {
		if expire {
			l.expired[w.resource]++
		}
		_ = w.out.Close()
	}
}
