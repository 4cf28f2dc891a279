package chartrepo

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"time"
)

// Credentials are the data of a Secret, and stay in memory. All keys are optional: username and password; the PEM data
// tls.crt, tls.key and ca.crt; and .dockerconfigjson, which as in Flux counts only for a registry, and there beats username.
type Credentials map[string][]byte

// HasPassword reports whether there is a user name or a password.
func (c Credentials) HasPassword() bool { return len(c["username"])+len(c["password"]) > 0 }

// HasTLS reports whether there is a client certificate or a CA.
func (c Credentials) HasTLS() bool { return len(c["tls.crt"])+len(c["ca.crt"]) > 0 }

func (c Credentials) httpClient(timeout time.Duration) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(c["tls.crt"]) > 0 || len(c["tls.key"]) > 0 {
		pair, err := tls.X509KeyPair(c["tls.crt"], c["tls.key"])
		if err != nil {
			return nil, failf(ErrInvalid, "tls.crt and tls.key must hold a PEM certificate and its key: %v", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if len(c["ca.crt"]) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(c["ca.crt"]) {
			return nil, failf(ErrInvalid, "ca.crt holds no PEM certificate")
		}
		config.RootCAs = roots
	}
	return &http.Client{Timeout: timeout, Transport: &http.Transport{
		Proxy:             http.ProxyFromEnvironment,
		TLSClientConfig:   config,
		ForceAttemptHTTP2: true,
		// Nobody closes a session, so its connections have to lapse.
		IdleConnTimeout: 5 * time.Second,
	}}, nil
}
