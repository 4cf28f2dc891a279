package chartrepo

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"time"

	"go.yaml.in/yaml/v3"
)

// maxDocumentBytes limits the YAML that is parsed in one piece, which takes about 15 times its size in memory.
const maxDocumentBytes = 4 << 20

// indexEntries maps a chart's name to its versions.
type indexEntries map[string][]indexEntry

// indexEntry keeps only what resolving needs, as public indexes run to tens of megabytes.
type indexEntry struct {
	version, digest, chartType, url string
	created                         int64
}

// listedVersion is an item of an index file.
type listedVersion struct {
	Version, Digest, Type, Created string
	URLs                           []string
	Removed                        bool
}

func (e indexEntries) add(name string, versions ...listedVersion) {
	kept := e[name]
	for _, v := range versions {
		if !v.Removed && len(v.URLs) > 0 {
			created, _ := time.Parse(time.RFC3339, v.Created) // it only breaks ties
			kept = append(kept, indexEntry{v.Version, v.Digest, v.Type, v.URLs[0], created.Unix()})
		}
	}
	e[name] = kept
}

var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// parseIndex reads an index one version at a time, so the file is never in memory as a whole.
func parseIndex(body io.Reader) (indexEntries, error) {
	text := bufio.NewReaderSize(body, 64<<10)
	start, _ := text.Peek(text.Size()) // a failed read fails again below
	contentType, parse := http.DetectContentType(start), parseYAMLIndex
	// A short file may be written by hand, as JSON with a comment or a last comma. That is still YAML.
	if jsonStart.Match(start) && (len(start) == text.Size() || json.Valid(start)) {
		parse = parseJSONIndex
	}
	entries := indexEntries{}
	apiVersion, err := parse(text, entries)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, err
	case err != nil || apiVersion == "":
		// The parser's own error is left out: it quotes the body, which may be any page that the operator can reach.
		return nil, failf(errNotIndex, "index.yaml is not a repository index (it reads as %s)", contentType)
	}
	return entries, nil
}

func parseJSONIndex(text *bufio.Reader, entries indexEntries) (apiVersion string, err error) {
	decoder := json.NewDecoder(text)
	// each calls read for every member of the object or array that comes next.
	each := func(read func(key string) error) error {
		open, err := decoder.Token()
		if _, nested := open.(json.Delim); !nested {
			return err
		}
		for decoder.More() {
			var key json.Token
			if open == json.Delim('{') {
				if key, err = decoder.Token(); err != nil {
					return err
				}
			}
			name, _ := key.(string)
			if err := read(name); err != nil {
				return err
			}
		}
		_, err = decoder.Token()
		return err
	}
	readChart := func(name string) error {
		return each(func(string) error {
			var version listedVersion
			err := decoder.Decode(&version)
			entries.add(name, version)
			return err
		})
	}
	err = each(func(key string) error {
		switch key {
		case "apiVersion":
			return decoder.Decode(&apiVersion)
		case "entries":
			return each(readChart)
		}
		return decoder.Decode(&json.RawMessage{})
	})
	return apiVersion, err
}

func parseYAMLIndex(text *bufio.Reader, entries indexEntries) (apiVersion string, err error) {
	documents := &versionDocuments{lines: text}
	for decoder := yaml.NewDecoder(documents); ; {
		var document struct {
			APIVersion string `yaml:"apiVersion"`
			Entries    map[string][]listedVersion
		}
		switch err := decoder.Decode(&document); {
		case documents.size > maxDocumentBytes:
			return "", failf(errTooLarge,
				"index.yaml has over %d MiB that is neither JSON nor a block list of versions, as Helm writes it",
				maxDocumentBytes>>20)
		case errors.Is(err, io.EOF):
			return apiVersion, nil
		case err != nil:
			return "", err
		}
		if document.APIVersion != "" {
			apiVersion = document.APIVersion
		}
		for name, versions := range document.Entries {
			entries.add(name, versions...)
		}
	}
}

// versionDocuments turns an index into a YAML stream with one document for each version, since the YAML library can
// only parse a whole document. It repeats the two keys that lead to the version. Other layouts pass unchanged.
type versionDocuments struct {
	lines   *bufio.Reader
	pending bytes.Buffer
	// size is that of the present document so far.
	size      int
	midLine   bool
	inEntries bool
	// chartLine names the chart whose list is being read, or is empty. An indent is 0 until it is known.
	chartLine               string
	chartIndent, itemIndent int
}

func (d *versionDocuments) Read(into []byte) (int, error) {
	if d.size > maxDocumentBytes {
		return 0, errTooLarge
	}
	if d.pending.Len() == 0 {
		line, err := d.lines.ReadSlice('\n')
		if len(line) == 0 {
			return 0, err
		}
		if !d.midLine && d.startsVersion(line) {
			d.pending.WriteString("---\nentries:\n" + d.chartLine)
			d.size = 0
		}
		d.pending.Write(line)
		d.size, d.midLine = d.size+len(line), errors.Is(err, bufio.ErrBufferFull)
	}
	return d.pending.Read(into)
}

// startsVersion follows the indentation, and reports whether a line is the first of an item in a chart's list.
func (d *versionDocuments) startsVersion(line []byte) bool {
	text, indent := bytes.TrimSpace(line), len(line)-len(bytes.TrimLeft(line, " "))
	if len(text) == 0 || text[0] == '#' {
		return false
	}
	if indent == 0 {
		d.inEntries, d.chartLine = string(text) == "entries:", ""
		return false
	}
	if !d.inEntries {
		return false
	}
	if d.chartIndent == 0 {
		d.chartIndent = indent
	}
	item := text[0] == '-' && (len(text) == 1 || text[1] == ' ')
	if indent <= d.chartIndent && !item {
		d.chartLine, d.itemIndent = "", 0
		if bytes.HasSuffix(text, []byte(":")) {
			d.chartLine = string(line)
		}
		return false
	}
	if d.itemIndent == 0 {
		d.itemIndent = indent
	}
	return item && indent == d.itemIndent && d.chartLine != ""
}
