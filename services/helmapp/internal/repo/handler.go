package repo

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// chartsPath is relative, so that the repository works under any prefix that a proxy strips.
const chartsPath = "charts/"

type handler struct {
	catalog  *catalog
	packages *packages
	cache    client.Reader
	synced   func() bool
	url      string
	log      logr.Logger
}

func (h *handler) routes(authDir string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.servePage)
	mux.HandleFunc("GET /index.yaml", h.serveIndex)
	mux.HandleFunc("GET /"+chartsPath+"{file}", h.serveChart)
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		// A version can be suspended at any moment, so a proxy must ask each time.
		w.Header().Set("Cache-Control", "no-cache")
		allowed, err := authorized(req, authDir)
		switch {
		case err != nil:
			h.log.Error(err, "Cannot read the repository's credentials")
			unavailable(w, "The repository cannot check credentials.")
		case !allowed:
			w.Header().Set("WWW-Authenticate", `Basic realm="App store", charset="UTF-8"`)
			http.Error(w, "The repository needs a user name and password.", http.StatusUnauthorized)
		case !h.synced():
			unavailable(w, "The repository is starting.")
		default:
			mux.ServeHTTP(w, req)
		}
	})
}

func (h *handler) serveIndex(w http.ResponseWriter, req *http.Request) {
	current := h.catalog.current()
	w.Header().Set("Vary", "Accept-Encoding")
	if !acceptsGzip(req) {
		serve(w, req, "application/yaml", current.digest, current.index)
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	serve(w, req, "application/yaml", current.digest+"-gzip", current.gzipped())
}

func (h *handler) serveChart(w http.ResponseWriter, req *http.Request) {
	listed := h.catalog.current().files[req.PathValue("file")]
	if listed == nil {
		http.NotFound(w, req)
		return
	}
	data, err := h.packages.get(req.Context(), listed.version)
	if err == nil {
		serve(w, req, "application/gzip", listed.version.Spec.Digest, data)
		return
	}
	h.log.Error(err, "Cannot serve a package", "version", listed.version.Name)
	if errors.Is(err, errGone) {
		http.Error(w, "The package is missing, or is no longer the one that was published.", http.StatusNotFound)
	} else {
		unavailable(w, "The package cannot be read at the moment.")
	}
}

// serve handles HEAD, ranges and conditional requests.
func serve(w http.ResponseWriter, req *http.Request, contentType, tag string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(body))
}

func unavailable(w http.ResponseWriter, why string) {
	w.Header().Set("Retry-After", "5")
	http.Error(w, why, http.StatusServiceUnavailable)
}

func acceptsGzip(req *http.Request) bool {
	for offer := range strings.SplitSeq(strings.ToLower(strings.Join(req.Header.Values("Accept-Encoding"), ",")), ",") {
		if coding, weight, _ := strings.Cut(offer, ";"); strings.TrimSpace(coding) == "gzip" {
			quality, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(weight), "q="), 64)
			return err != nil || quality > 0
		}
	}
	return false
}
