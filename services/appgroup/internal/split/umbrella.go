package split

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"
)

// umbrella is a chart in which each direct dependency has a copy and a name of
// its own, so that one alias can be silenced while another renders.
type umbrella struct{ *chart.Chart }

func loadUmbrella(archive []byte) (umbrella, error) {
	root, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return umbrella{}, refusef("the archive is not a Helm chart: %v", err)
	}
	if isLibrary(root) {
		return umbrella{}, refusef("%s is a library chart, which cannot be installed", root.Name())
	}

	bundled := sortedDependencies(root)
	declared := map[*chart.Chart]bool{}
	var copies []*chart.Chart
	for _, requirement := range root.Metadata.Dependencies {
		var match *chart.Chart
		for _, candidate := range bundled {
			if candidate.Name() == requirement.Name && chartutil.IsCompatibleRange(requirement.Version, candidate.Metadata.Version) {
				declared[candidate] = true
				match = cmp.Or(match, candidate)
			}
		}
		if match == nil {
			continue
		}
		requirement.Name, requirement.Alias = cmp.Or(requirement.Alias, requirement.Name), ""
		duplicate, metadata := *match, *match.Metadata
		metadata.Name, duplicate.Metadata = requirement.Name, &metadata
		copies = append(copies, &duplicate)
	}
	// Helm also installs what is bundled without being declared.
	undeclared := slices.DeleteFunc(bundled, func(c *chart.Chart) bool { return declared[c] })
	root.SetDependencies(append(copies, undeclared...)...)
	return umbrella{root}, nil
}

func (u umbrella) subchartNames() []string {
	var names []string
	for _, dependency := range sortedDependencies(u.Chart) {
		names = append(names, dependency.Name())
	}
	return slices.Compact(names)
}

// part packages the whole chart so that only one subchart, or the parent, renders.
func (u umbrella) part(subchart, releaseName string) (Part, error) {
	part := Part{Subchart: subchart, Name: u.Name(), SourceVersion: u.Metadata.Version}
	builder := partBuilder{files: fileSet{}, prelude: prelude(releaseName, u.Metadata.Version)}
	if err := builder.add(u.Chart, "", u.Name(), subchart == parent); err != nil {
		return Part{}, err
	}
	for _, dependency := range sortedDependencies(u.Chart) {
		// A library gets no release, so its CRDs and whatever it bundles go with the parent.
		owner := dependency.Name()
		if isLibrary(dependency) {
			owner = parent
		} else if owner == subchart {
			part.SourceVersion = dependency.Metadata.Version
		}
		if err := builder.addTree(dependency, "", u.Name(), owner == subchart); err != nil {
			return Part{}, err
		}
	}

	// Flux does not notice new bytes under an old version.
	metadata, separator := *u.Metadata, "+"
	if strings.Contains(metadata.Version, "+") {
		separator = "."
	}
	metadata.Version += separator + builder.files.digest(subchart)
	part.Version = metadata.Version
	var err error
	if builder.files[chartutil.ChartfileName], err = yaml.Marshal(metadata); err != nil {
		return Part{}, err
	}
	part.Archive, err = builder.files.archive(u.Name())
	return part, err
}

// prelude makes a template see the unsplit release. Helm hands every template
// the same .Release map, though it does not promise to. The guards are for a
// template that another includes with a context of its own; and there is no
// newline or trimming, so that line numbers and checksums stay as they were.
func prelude(releaseName, version string) string {
	return fmt.Sprintf(`{{ if kindIs "map" . }}`+
		`{{ if kindIs "map" .Release }}{{ $_ := set .Release "Name" %q }}{{ end }}`+
		`{{ if kindIs "map" .Chart }}{{ if .Chart.IsRoot }}{{ $_ := set .Chart "Version" %q }}{{ end }}{{ end }}`+
		`{{ end }}`, releaseName, version)
}

type partBuilder struct {
	files   fileSet
	prelude string
}

// addTree adds a dependency, and all below it, to the chart that is stored in
// parentDir and whose templates Helm names after parentPath.
func (b partBuilder) addTree(c *chart.Chart, parentDir, parentPath string, renders bool) error {
	// Helm skips a directory that starts with either character.
	dir := path.Join(parentDir, "charts", strings.TrimLeft(c.Name()+"-"+c.Metadata.Version, "_."))
	helmPath := path.Join(parentPath, "charts", c.Name())
	for _, dependency := range sortedDependencies(c) {
		if err := b.addTree(dependency, dir, helmPath, renders); err != nil {
			return err
		}
	}
	return b.add(c, dir, helmPath, renders)
}

// add adds one chart's own files. Helm's writer is no use here: it stamps the
// time, and drops the dependencies that a v1 chart lists in Chart.yaml.
func (b partBuilder) add(c *chart.Chart, dir, helmPath string, renders bool) error {
	put := func(name string, data []byte) { b.files[path.Join(dir, name)] = data }
	metadata, err := yaml.Marshal(c.Metadata)
	if err != nil {
		return err
	}
	put(chartutil.ChartfileName, metadata)
	for _, file := range c.Raw {
		if file.Name == chartutil.ValuesfileName || file.Name == chartutil.SchemafileName {
			put(file.Name, file.Data)
		}
	}
	for _, file := range c.Files {
		switch {
		case file.Name == "requirements.yaml":
			requirements, err := yaml.Marshal(map[string]any{"dependencies": c.Metadata.Dependencies})
			if err != nil {
				return err
			}
			put(file.Name, requirements)
		case renders || !strings.HasPrefix(file.Name, "crds/"):
			put(file.Name, file.Data)
		}
	}
	for _, file := range c.Templates {
		switch {
		// Helm ignores a library's other templates, but would parse them once renamed.
		case isPartial(file) || isLibrary(c):
			put(file.Name, file.Data)
		case renders:
			put(file.Name, append([]byte(b.prelude), file.Data...))
		default:
			// A definition under the old name keeps the file open to "include".
			name := silencedName(file.Name, c.Templates)
			put(name, fmt.Appendf(slices.Clone(file.Data), `{{ define %q }}{{ template %q . }}{{ end }}`,
				path.Join(helmPath, file.Name), path.Join(helmPath, name)))
		}
	}
	return nil
}

// silencedName makes a template a partial, which Helm parses but does not render.
func silencedName(name string, siblings []*common.File) string {
	dir, base := path.Split(name)
	name = dir + "_" + base
	if slices.ContainsFunc(siblings, func(f *common.File) bool { return f.Name == name }) {
		return silencedName(name, siblings)
	}
	return name
}

// sortedDependencies undoes the random order in which Helm loads them.
func sortedDependencies(c *chart.Chart) []*chart.Chart {
	return slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
}

func isLibrary(c *chart.Chart) bool { return c.Metadata.Type == "library" }

func isPartial(file *common.File) bool { return strings.HasPrefix(path.Base(file.Name), "_") }
