package staging

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// server serves each scope's parts as a Helm repository at /<scope ID>/. It
// reads the API server for every request, so all replicas answer alike.
type server struct {
	*secrets
	passwords   *passwords
	bindAddress string
	// unusable says why Flux could not get a staged chart. It does not stop the
	// operator, since groups that split nothing need no staging.
	unusable     error
	advertiseURL string
}

func newServer(stored *secrets, options Options) (*server, error) {
	s := &server{secrets: stored, passwords: &passwords{secrets: stored}}
	if options.BindAddress != "0" {
		s.bindAddress = options.BindAddress
	}
	switch {
	case s.bindAddress == "":
		s.unusable = errors.New("staging is turned off: give the operator --staging-bind-address or --staging-repo-url")
	case options.AdvertiseURL != "":
		if _, err := parseHTTPURL("--staging-advertise-url", options.AdvertiseURL); err != nil {
			return nil, err
		}
		s.advertiseURL = strings.TrimRight(options.AdvertiseURL, "/")
	case os.Getenv("KUBERNETES_SERVICE_HOST") != "" && !isLoopback(s.bindAddress):
		s.unusable = errors.New("give the operator --staging-advertise-url, at which Flux reaches --staging-bind-address")
	}
	return s, nil
}

func parseHTTPURL(flag, value string) (*url.URL, error) {
	parsed, err := url.Parse(value)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, fmt.Errorf("%s must be an http:// or https:// URL", flag)
	}
	return parsed, nil
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

func (s *server) Stage(ctx context.Context, scope Scope, parts []split.Part) error {
	if s.unusable != nil {
		return s.unusable
	}
	return s.secrets.Stage(ctx, scope, parts)
}

func (s *server) Repository(ctx context.Context, scope Scope) (chartrepo.Repository, error) {
	if s.unusable != nil {
		return chartrepo.Repository{}, s.unusable
	}
	id := scope.id()
	password, err := s.passwords.of(ctx, id)
	return chartrepo.Repository{
		URL:         s.advertiseURL + "/" + id,
		Credentials: chartrepo.Credentials{"username": []byte(username), "password": []byte(password)},
	}, err
}

// addTo serves from every replica, leader or not, since a Service sends Flux to any of them.
func (s *server) addTo(mgr manager.Manager) error {
	if s.bindAddress == "" {
		return nil
	}
	listener, err := net.Listen("tcp", s.bindAddress)
	if err != nil {
		return fmt.Errorf("--staging-bind-address: %w", err)
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && s.advertiseURL == "" {
		reachable := *address
		if reachable.IP.IsUnspecified() {
			reachable.IP = net.IPv4(127, 0, 0, 1)
		}
		s.advertiseURL = "http://" + reachable.String()
	}
	routes := http.NewServeMux()
	routes.Handle("GET /{group}/index.yaml", s.guarded("application/json", s.index))
	routes.Handle("GET /{group}/{digest}/{file}", s.guarded("application/gzip", s.chart))
	return mgr.Add(&manager.Server{
		Name: "staging", Listener: listener, ShutdownTimeout: new(5 * time.Second),
		Server: &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute},
	})
}

var errUnauthorized = errors.New("unauthorized")

// guarded answers with what read returns, to a caller who has the group's password.
func (s *server) guarded(contentType string, read func(*http.Request) ([]byte, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		err := s.authenticate(r)
		if err == nil {
			body, err = read(r)
		}
		switch {
		case err == nil:
			w.Header().Set("Content-Type", contentType)
			_, _ = w.Write(body)
		case errors.Is(err, errUnauthorized):
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			http.Error(w, "unauthorized", http.StatusUnauthorized)
		case apierrors.IsNotFound(err):
			http.NotFound(w, r)
		default:
			log.Log.WithName("staging").Error(err, "Cannot serve a staged chart", "path", r.URL.Path)
			http.Error(w, "see the operator's log", http.StatusServiceUnavailable)
		}
	}
}

func (s *server) authenticate(r *http.Request) error {
	user, given, ok := r.BasicAuth()
	if !ok || user != username {
		return errUnauthorized
	}
	want, err := s.passwords.of(r.Context(), r.PathValue("group"))
	if err == nil && !hmac.Equal([]byte(given), []byte(want)) {
		return errUnauthorized
	}
	return err
}

// index has no timestamps, so Flux sees a new revision only when the parts change. JSON is YAML too.
func (s *server) index(r *http.Request) ([]byte, error) {
	charts, err := s.charts(r.Context(), r.PathValue("group"))
	if err != nil {
		return nil, err
	}
	entries := map[string][]any{}
	for _, c := range charts {
		digest := strings.TrimPrefix(c.digest, "sha256:")
		entries[c.name] = append(entries[c.name], map[string]any{
			"apiVersion": "v2",
			"name":       c.name,
			"version":    c.version,
			"digest":     digest,
			"urls":       []string{digest + "/" + url.PathEscape(c.name) + ".tgz"},
		})
	}
	return json.Marshal(map[string]any{"apiVersion": "v1", "entries": entries})
}

func (s *server) chart(r *http.Request) ([]byte, error) {
	return s.archive(r.Context(), r.PathValue("group"), "sha256:"+r.PathValue("digest"))
}
