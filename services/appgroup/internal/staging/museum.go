package staging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// museum is a ChartMuseum that somebody else runs.
type museum struct {
	base        *url.URL
	credentials chartrepo.Credentials
	client      *http.Client
}

// newMuseum takes the credentials out of the URL, so that no message or HelmRepository shows them.
func newMuseum(rawURL string) (*museum, error) {
	base, err := parseHTTPURL("--staging-repo-url", rawURL)
	if err != nil {
		return nil, err
	}
	var credentials chartrepo.Credentials
	if password, _ := base.User.Password(); base.User.Username() != "" {
		credentials = chartrepo.Credentials{"username": []byte(base.User.Username()), "password": []byte(password)}
	}
	base.User, base.Path, base.RawPath = nil, strings.TrimRight(base.Path, "/"), ""
	return &museum{base: base, credentials: credentials, client: &http.Client{Timeout: time.Minute}}, nil
}

func (m *museum) Repository(context.Context, Scope) (chartrepo.Repository, error) {
	return chartrepo.Repository{URL: m.base.String(), Credentials: m.credentials}, nil
}

// Retain leaves a ChartMuseum alone, since groups share its charts.
func (*museum) Retain(context.Context, string, []string) error { return nil }

func (m *museum) Stage(ctx context.Context, scope Scope, parts []split.Part) error {
	if scope.Namespace != "" && m.credentials != nil {
		return errors.New("the password of --staging-repo-url opens every chart, so it is not put into a release's namespace; " +
			"let the operator serve the parts, or leave spec.sourcePlacement unset")
	}
	for _, part := range parts {
		err := m.push(ctx, part)
		if err != nil {
			return fmt.Errorf("push %s %s to %s: %w", part.Name, part.Version, m.base, err)
		}
	}
	return nil
}

// push tries each place where the upload API can be: the URL's path is a
// context path followed by a tenant, and does not say where one ends.
func (m *museum) push(ctx context.Context, part split.Part) error {
	segments := strings.Split(m.base.Path, "/")
	for i := range segments {
		target := *m.base
		target.Path = path.Join("/", path.Join(segments[:i+1]...), "api", path.Join(segments[i+1:]...), "charts")
		status, answer, err := m.post(ctx, target.String(), part.Archive)
		switch {
		case err != nil:
			return err
		// A version names its content, so one that is there already is the same chart.
		case status == http.StatusCreated || status == http.StatusConflict:
			return nil
		case status != http.StatusNotFound:
			return fmt.Errorf("%d %s: %s", status, http.StatusText(status), answer)
		}
	}
	return fmt.Errorf("%d Not Found: this is not a ChartMuseum, or its API is turned off", http.StatusNotFound)
}

func (m *museum) post(ctx context.Context, target string, archive []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(archive))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	if m.credentials != nil {
		request.SetBasicAuth(string(m.credentials["username"]), string(m.credentials["password"]))
	}
	response, err := m.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, 200))
	return response.StatusCode, bytes.TrimSpace(answer), err
}
