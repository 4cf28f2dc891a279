// Package repo serves the store as a Helm repository, as an OCI registry and as web pages, from every replica.
package repo

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/semaphore"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

// Options configure the repository.
type Options struct {
	Address, URL, CertDir, AuthDir string
	CacheMiB                       int
}

// Bind adds the flags.
func (o *Options) Bind(flags *flag.FlagSet) {
	flags.StringVar(&o.Address, "repo-bind-address", ":8080",
		"Address of the Helm repository, the OCI registry and the pages; 0 turns them off.")
	flags.StringVar(&o.URL, "repo-url", "",
		"URL of the repository in the commands on the page. Defaults to the one in each request.")
	flags.StringVar(&o.CertDir, "repo-cert-path", "", "Folder with tls.crt and tls.key. With it the repository speaks HTTPS.")
	flags.StringVar(&o.AuthDir, "repo-auth-path", "",
		"Folder with the files username and password. With it every request needs basic auth.")
	flags.IntVar(&o.CacheMiB, "repo-cache-mib", 32, "Memory for recently pushed or downloaded packages, in MiB.")
}

// Validate checks the flags.
func (o *Options) Validate() error {
	if o.CacheMiB < 0 {
		return errors.New("--repo-cache-mib must not be negative")
	}
	if o.URL != "" && webLink(o.URL) == "" {
		return errors.New("--repo-url must be an http or https URL")
	}
	if o.AuthDir != "" {
		if _, _, err := readCredentials(o.AuthDir); err != nil {
			return fmt.Errorf("--repo-auth-path: %w", err)
		}
	}
	return nil
}

// Setup adds the repository to mgr. store may be nil.
func Setup(ctx context.Context, mgr *operator.Manager, opts Options, store *bucket.Bucket, recent *archive.Cache) error {
	if opts.Address == "0" || opts.Address == "" {
		return nil
	}
	h := &handler{
		catalog: newCatalog(store != nil), cache: mgr.GetCache(), url: opts.URL, log: mgr.GetLogger().WithName("repo"),
		readmes: newReadmes(recent),
		packages: &packages{
			live: mgr.GetAPIReader(), writer: mgr.GetClient(), store: store,
			recent: recent, loads: semaphore.NewWeighted(concurrentLoads),
		},
	}
	informer, err := mgr.GetCache().GetInformer(ctx, &plan.Version{})
	if err != nil {
		return err
	}
	registration, err := informer.AddEventHandler(h.catalog)
	if err != nil {
		return err
	}
	h.synced = registration.HasSynced

	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "quintet_helmapp_repo_requests_total", Help: "Requests to the repository, by status code.",
	}, []string{"code"})
	mgr.Collect(requests)
	err = mgr.AddReadyzCheck("repo", func(*http.Request) error {
		if !h.synced() {
			return errors.New("the repository index is not complete yet")
		}
		return nil
	})
	if err != nil {
		return err
	}
	listener, err := listen(mgr, opts)
	if err != nil {
		return fmt.Errorf("listen for the repository: %w", err)
	}
	return mgr.Add(&manager.Server{
		Name: "repository", Listener: listener, ShutdownTimeout: new(10 * time.Second),
		Server: &http.Server{
			Handler:           promhttp.InstrumentHandlerCounter(requests, h.routes(opts.AuthDir)),
			ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
		},
	})
}

func listen(mgr manager.Manager, opts Options) (net.Listener, error) {
	if opts.CertDir == "" {
		return net.Listen("tcp", opts.Address)
	}
	certs, err := certwatcher.New(filepath.Join(opts.CertDir, "tls.crt"), filepath.Join(opts.CertDir, "tls.key"))
	if err != nil {
		return nil, fmt.Errorf("--repo-cert-path: %w", err)
	}
	if err := mgr.Add(certs); err != nil {
		return nil, err
	}
	return tls.Listen("tcp", opts.Address, &tls.Config{GetCertificate: certs.GetCertificate, MinVersion: tls.VersionTLS12})
}

// webLink returns text if it is an http or https URL, and otherwise nothing.
func webLink(text string) string {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return ""
	}
	return text
}
