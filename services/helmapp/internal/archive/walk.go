package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	helmarchive "helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

const (
	// These two are the defaults of Helm and Flux.
	maxUnpackedBytes = 100 << 20
	maxFileBytes     = 5 << 20

	maxFiles     = 20_000
	maxPathBytes = 1024
	maxNesting   = 8

	// Parsed YAML takes a hundred times its size, so little of it is parsed: this much in one file,
	// and this much in all metadata files, with aliases expanded. Values files have an equal allowance.
	maxYAMLFileBytes = 256 << 10
	maxYAMLBytes     = 1 << 20
	// nodeBytes is what each YAML node counts for, besides its text.
	nodeBytes = 8
)

var (
	subchartArchive = regexp.MustCompile(`^(charts/[^_./][^/]*/)*charts/[^_./][^/]*\.tgz$`)
	parsedByHelm    = regexp.MustCompile(`^(charts/[^_./][^/]*/)*((Chart|requirements)\.(yaml|lock)|values\.yaml)$`)
	illegalPath     = regexp.MustCompile(`^(/|\.$|\.\.|[a-zA-Z]:/)`)

	byteOrderMark = []byte("\uFEFF")

	errTooLarge = fmt.Errorf("it unpacks to more than %d MiB", maxUnpackedBytes>>20)
)

// walker holds what is left of the allowances, which nested archives share with their parent.
type walker struct {
	bytes, files, metadata, values int
}

func newWalker() *walker {
	return &walker{bytes: maxUnpackedBytes, files: maxFiles, metadata: maxYAMLBytes, values: maxYAMLBytes}
}

// archive reads one gzipped tar to its checksum, and returns the chart without its file contents.
func (w *walker) archive(in *bytes.Reader, depth int) (*chart.Chart, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("its subcharts are nested more than %d archives deep", maxNesting)
	}
	stream, err := openGzip(in)
	if err != nil {
		return nil, err
	}
	unpacked := meteredReader{stream, &w.bytes}
	var kept []*helmarchive.BufferedFile
	for entries := tar.NewReader(unpacked); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, unreadable(err)
		}
		if header.FileInfo().IsDir() || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		file, err := w.file(header, entries, depth)
		if err != nil {
			return nil, err
		}
		if file != nil {
			kept = append(kept, file)
		}
	}
	if _, err := io.Copy(io.Discard, unpacked); err != nil {
		return nil, unreadable(err)
	}
	return loader.LoadFiles(kept)
}

// splitPath returns the chart's folder, and a file's path within it.
func splitPath(entry string) (top, name string) {
	top, rest, _ := strings.Cut(strings.ReplaceAll(entry, `\`, "/"), "/")
	return top, path.Clean(rest)
}

// file returns what Helm needs to see of one file, which for a packed subchart is nothing.
func (w *walker) file(header *tar.Header, body io.Reader, depth int) (*helmarchive.BufferedFile, error) {
	top, name := splitPath(header.Name)
	w.files--
	switch {
	case w.files < 0:
		return nil, fmt.Errorf("it holds more than %d files", maxFiles)
	case len(header.Name) > maxPathBytes || top == "Chart.yaml" || illegalPath.MatchString(name):
		return nil, fmt.Errorf("the path %.100q is not inside the chart's folder", header.Name)
	case header.Size > maxFileBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFileBytes>>20)
	}

	file := &helmarchive.BufferedFile{Name: name}
	nested := subchartArchive.MatchString(name)
	// Reading every file, rather than skipping it, counts the holes of sparse ones.
	var content bytes.Buffer
	sink := io.Discard
	if nested || parsedByHelm.MatchString(name) {
		sink = &content
	}
	allowance := w.bytes
	if _, err := io.Copy(sink, body); err != nil {
		return nil, unreadable(err)
	}
	w.bytes = min(w.bytes, allowance-int(header.Size))

	text := bytes.TrimPrefix(content.Bytes(), byteOrderMark)
	switch {
	case nested:
		if _, err := w.archive(bytes.NewReader(text), depth+1); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return nil, nil
	case len(text) == 0:
	case fitsAllowance(text, w.allowanceFor(name)):
		file.Data = text
	case path.Base(name) != "values.yaml": // large values are legitimate, and merely go unchecked
		return nil, fmt.Errorf("%s is too large: chart metadata may take %d KiB", name, maxYAMLFileBytes>>10)
	}
	return file, nil
}

func (w *walker) allowanceFor(name string) *int {
	if path.Base(name) == "values.yaml" {
		return &w.values
	}
	return &w.metadata
}

// fitsAllowance reports whether text is cheap to load, and if so takes its cost from the allowance.
func fitsAllowance(text []byte, allowance *int) bool {
	limit := min(maxYAMLFileBytes, *allowance)
	if len(text) > limit {
		return false
	}
	left := limit
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); left >= 0; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			break // the end, or a syntax error, which Helm reports
		}
		left = spend(&document, left)
	}
	if left >= 0 {
		*allowance -= max(len(text), limit-left)
	}
	return left >= 0
}

func spend(node *yaml.Node, left int) int {
	left -= nodeBytes + len(node.Value)
	if left >= 0 && node.Alias != nil {
		return spend(node.Alias, left)
	}
	for i := 0; i < len(node.Content) && left >= 0; i++ {
		left = spend(node.Content[i], left)
	}
	return left
}

func unreadable(err error) error {
	switch {
	case errors.Is(err, errTooLarge):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is truncated, or not a tar archive")
	}
	return fmt.Errorf("it is damaged: %w", err)
}

type meteredReader struct {
	in   io.Reader
	left *int
}

func (m meteredReader) Read(p []byte) (int, error) {
	n, err := m.in.Read(p)
	*m.left -= n
	if *m.left < 0 {
		return 0, errTooLarge
	}
	return n, err
}
