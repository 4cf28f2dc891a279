package repo

import (
	"context"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

type chartPage struct {
	frame
	Shown      *plan.Version
	Versions   []*plan.Version
	Values     string
	Readme     template.HTML
	Unreadable bool
}

func (h *handler) serveChartPage(w http.ResponseWriter, req *http.Request) {
	var versions []*plan.Version
	for _, e := range h.catalog.current().versionsOf(req.PathValue("chart")) {
		versions = append(versions, e.version)
	}
	page, shown := chartPage{frame: frame{URL: h.publicURL(req)}, Versions: versions}, defaultVersion(versions)
	// In a link that was typed, the plus sign of a build reads as a space.
	wanted := strings.ReplaceAll(req.URL.Query().Get("version"), " ", "+")
	if wanted != "" {
		shown = slices.IndexFunc(versions, func(v *plan.Version) bool { return v.Spec.Version == wanted })
	}
	if len(versions) == 0 || shown < 0 {
		// The address is not repeated, or a link could make the store say anything.
		page.Title = "This version is not available"
		if len(versions) == 0 {
			page.Title = "This chart is not available"
		}
		h.writePage(w, req, http.StatusNotFound, "missing.html", &page)
		return
	}

	v := versions[shown]
	page.Shown, page.Title = v, v.Spec.Name+" "+v.Spec.Version
	if err := h.addDocuments(req.Context(), v, &page); err != nil {
		h.log.Error(err, "Cannot show a chart's README and values", "version", v.Name)
		page.Unreadable = true
	}
	h.writePage(w, req, http.StatusOK, "chart.html", &page)
}

func (h *handler) addDocuments(ctx context.Context, v *plan.Version, page *chartPage) error {
	data, err := h.packages.get(ctx, v)
	if err != nil {
		return err
	}
	documents, err := archive.ReadDocuments(data)
	if err != nil {
		return err
	}
	page.Values = string(documents.Values)
	page.Readme, err = h.readmes.render(ctx, documents.Readme)
	return err
}

// ociCommand is empty if the registry cannot be used: clients look for it only at the root of a host.
func ociCommand(v *plan.Version, repoURL string) string {
	base, err := url.Parse(repoURL)
	if err != nil || base.Path != "" || ociTag(v) == "" {
		return ""
	}
	text := helmCommand(v, "oci://"+base.Host+"/"+chartsPath+v.Spec.Name)
	if base.Scheme == "http" {
		text += " --plain-http"
	}
	return text
}

func fluxManifests(v *plan.Version, repoURL string) string {
	if v.Spec.Type == "library" {
		return ""
	}
	return fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: store
spec:
  url: %q
  interval: 10m
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: %q
spec:
  interval: 10m
  chart:
    spec:
      chart: %q
      version: %q
      sourceRef:
        kind: HelmRepository
        name: store
`, repoURL, releaseName(v), v.Spec.Name, v.Spec.Version)
}
