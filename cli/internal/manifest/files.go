// Package manifest reads Kubernetes objects from files as kubectl does, and remembers the line of every field.
// No message of it quotes a value.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxBytes bounds all the input of one command, and also what its aliases add.
const MaxBytes = 32 << 20

// Input is all that was read.
type Input struct {
	// Objects are those of the operators' kinds, and Skipped counts the others.
	Objects []Object
	Skipped int
	// Unlabelled are the Secrets and ConfigMaps among the skipped. A stored one may have the label of a source.
	Unlabelled []Object
	// NewAPIs are those that the CRDs among the skipped define.
	NewAPIs []string
	// Findings say why a document could not be read. The other documents still were.
	Findings []Finding

	bytesRead, bytesAliased, nodesKept int
}

// Strings returns every key and value of the operators' own objects.
func (in *Input) Strings() map[string]bool {
	found := map[string]bool{}
	var add func(*yaml.Node)
	add = func(node *yaml.Node) {
		found[node.Value] = true
		for _, child := range node.Content {
			add(child)
		}
	}
	for _, obj := range in.Objects {
		if !obj.Kind.HoldsData() {
			add(obj.node)
		}
	}
	return found
}

// Finding is a fault in a file, or a warning about it.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// Severity says whether a finding fails the command.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Severity, f.Message)
}

// Sort orders findings by file and line, and drops repeats.
func Sort(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}

// Read reads files, the manifests in folders, and stdin for the path "-".
func Read(paths []string, recursive bool, stdin io.Reader) (*Input, error) {
	in := &Input{}
	for _, path := range paths {
		if path == "-" {
			if err := in.read("stdin", stdin); err != nil {
				return nil, err
			}
			continue
		}
		files, err := filesAt(path, recursive)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			file, err := os.Open(name)
			if err == nil {
				err = errors.Join(in.read(name, file), file.Close())
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}

func filesAt(path string, recursive bool) (files []string, err error) {
	if strings.Contains(path, "://") {
		return nil, errors.New("a URL is not fetched; download it, or pipe it to -f -")
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil // opening it gives the error
	}
	// The separator makes the walk follow a path that is itself a link.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == root:
			return err
		case entry.IsDir() && (!recursive || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, name)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml, .yml or .json file; -R also reads the folders in it", path)
	}
	return files, err
}

func (in *Input) read(file string, source io.Reader) error {
	raw, err := io.ReadAll(io.LimitReader(source, int64(MaxBytes-in.bytesRead)+1))
	if err != nil {
		return err
	}
	in.bytesRead += len(raw)
	if in.bytesRead > MaxBytes {
		return fmt.Errorf("%s takes the input past the limit of %d MiB", file, MaxBytes>>20)
	}
	for _, part := range split(raw) {
		nodes, objects := estimateNodes(part.text), len(in.Objects)
		if err := in.checkNodeCount(nodes); err != nil {
			return fmt.Errorf("%s:%d: %w", file, part.linesBefore+1, err)
		}
		documents, err := in.parse(part.text)
		for _, doc := range documents {
			in.add(Object{File: file, node: doc.node, linesBefore: part.linesBefore}, doc.value)
		}
		if len(in.Objects) > objects {
			in.nodesKept += nodes
		}
		if fault, ok := errors.AsType[*lineError](err); ok {
			in.Findings = append(in.Findings, Finding{file, part.linesBefore + fault.line, Error, fault.message})
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", file, part.linesBefore+1, err)
		}
	}
	return nil
}
