package render

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// unpacked is what a worker keeps of a chart from job to job.
type unpacked struct {
	files []*archive.BufferedFile
	err   error
	// source is the text of the templates and default values, with those of the subcharts.
	source string
	// switches are the words that a template compares with. Like a boolean, such a value chooses a branch and is no secret.
	switches map[string]bool
	// crds are parsed, by the names of their files, which differ with the subcharts that are enabled.
	crds map[string][]diff.Object
}

var comparedWord = regexp.MustCompile(`\b(?:eq|ne) [^"{}]*"([\w.-]+)"`)

func (w *worker) unpack(packaged Chart) *unpacked {
	const kept = 4
	if u, known := w.charts[packaged.Digest]; known {
		return u
	}
	if len(w.charts)%kept == 0 {
		w.charts = map[string]*unpacked{}
	}
	u := &unpacked{switches: map[string]bool{}, crds: map[string][]diff.Object{}}
	u.files, u.err = archive.LoadArchiveFiles(bytes.NewReader(w.request(fromWorker{Chart: packaged.Digest}).Object))
	if c, err := loader.LoadFiles(u.files); err == nil { // each run reports the error
		u.source = string(sourceOf(c))
	}
	for _, match := range comparedWord.FindAllStringSubmatch(u.source, -1) {
		u.switches[match[1]] = true
	}
	w.charts[packaged.Digest] = u
	return u
}

func sourceOf(c *chart.Chart) (text []byte) {
	for _, file := range c.Raw {
		if file.Name == "values.yaml" {
			text = append(text, file.Data...)
		}
	}
	for _, file := range c.Templates {
		text = append(text, file.Data...)
	}
	for _, subchart := range c.Dependencies() {
		text = append(text, sourceOf(subchart)...)
	}
	return text
}

func (u *unpacked) crdsOf(c *chart.Chart) ([]diff.Object, error) {
	var names []string
	for _, file := range c.CRDObjects() {
		names = append(names, file.Filename)
	}
	key := strings.Join(slices.Sorted(slices.Values(names)), " ")
	if _, known := u.crds[key]; !known {
		crds, err := helmchart.CRDs(c)
		if err != nil {
			return nil, err
		}
		for _, crd := range crds {
			u.crds[key] = append(u.crds[key], diff.Object{Object: crd, Shown: crd.Body})
		}
	}
	return u.crds[key], nil
}
