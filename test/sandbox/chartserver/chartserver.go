// Package chartserver is a Helm repository on loopback, and builds charts to put in it.
package chartserver

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/repo/v1"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// Server serves the charts that were added to it.
type Server struct {
	URL string

	t     testing.TB
	dir   string
	index *repo.IndexFile
}

// New starts a repository that lasts until the test ends.
func New(t testing.TB, archives ...[]byte) *Server {
	t.Helper()
	dir := t.TempDir()
	server := testenv.NewServer(t, http.FileServer(http.Dir(dir)))
	s := &Server{URL: server.URL, t: t, dir: dir, index: repo.NewIndexFile()}
	s.Add(archives...)
	return s
}

// Add publishes chart archives.
func (s *Server) Add(archives ...[]byte) {
	s.t.Helper()
	for _, archive := range archives {
		chart, err := loader.LoadArchive(bytes.NewReader(archive))
		require.NoError(s.t, err)
		file := fmt.Sprintf("%s-%s.tgz", chart.Name(), chart.Metadata.Version)
		require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, file), archive, 0o600))
		require.NoError(s.t, s.index.MustAdd(chart.Metadata, file, "", fmt.Sprintf("%x", sha256.Sum256(archive))))
	}
	s.index.SortEntries()
	require.NoError(s.t, s.index.WriteFile(filepath.Join(s.dir, "index.yaml"), 0o600))
}

// Withdraw takes a version of a chart out of the index.
func (s *Server) Withdraw(name, version string) {
	s.t.Helper()
	s.index.Entries[name] = slices.DeleteFunc(s.index.Entries[name],
		func(entry *repo.ChartVersion) bool { return entry.Version == version })
	s.Add()
}

// Build returns the archive of a chart made of the given files, keyed by path, and a Chart.yaml unless they hold one.
func Build(t testing.TB, name, version string, files map[string]string) []byte {
	t.Helper()
	dir := t.TempDir()
	write := func(path, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o600))
	}
	write("Chart.yaml", fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %q\n", name, version))
	for path, text := range files {
		write(path, text)
	}
	archive, err := Package(dir, name, version, "")
	require.NoError(t, err)
	return archive
}

// Package returns the archive of the chart in dir, under the given name and version, and appVersion if not empty.
func Package(dir, name, version, appVersion string) ([]byte, error) {
	chart, err := loader.LoadDir(dir)
	if err != nil {
		return nil, err
	}
	chart.Metadata.Name, chart.Metadata.Version = name, version
	if appVersion != "" {
		chart.Metadata.AppVersion = appVersion
	}
	out, err := os.MkdirTemp("", "chart-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(out)
	path, err := chartutil.Save(chart, out)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
