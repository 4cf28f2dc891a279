package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
)

// configMapTemplate makes a release ready with no controller's help.
const configMapTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  chart: {{ .Chart.Name }}
`

// buildChart returns a chart with one template.
func buildChart(name, version, template string) ([]byte, error) {
	var archive bytes.Buffer
	packed, err := gzip.NewWriterLevel(&archive, gzip.HuffmanOnly)
	if err != nil {
		return nil, err
	}
	files := tar.NewWriter(packed)
	for _, file := range [][2]string{
		{"Chart.yaml", fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\nappVersion: v1\ndescription: A chart that holds one object.\n", name, version)},
		{"templates/object.yaml", template},
	} {
		headerErr := files.WriteHeader(&tar.Header{Name: name + "/" + file[0], Mode: 0o644, Size: int64(len(file[1]))})
		_, writeErr := files.Write([]byte(file[1]))
		err = errors.Join(err, headerErr, writeErr)
	}
	err = errors.Join(err, files.Close(), packed.Close())
	return archive.Bytes(), err
}

const chartVersion = "1.0.0"

func linkName(i int) string { return fmt.Sprint("link", i) }

// serveCharts runs a repository on loopback, until ctx ends, and returns its URL.
func serveCharts(ctx context.Context, count int, template string) (string, error) {
	files, index := http.NewServeMux(), []byte("apiVersion: v1\nentries:\n")
	for i := range count {
		name := linkName(i)
		archive, err := buildChart(name, chartVersion, template)
		if err != nil {
			return "", err
		}
		files.HandleFunc("/"+name+".tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
		index = fmt.Appendf(index, "  %[1]s: [{apiVersion: v2, name: %[1]s, version: %s, digest: \"%x\", urls: [%[1]s.tgz]}]\n", name,
			chartVersion, sha256.Sum256(archive))
	}
	files.HandleFunc("/index.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(index) })
	server := httptest.NewServer(files)
	context.AfterFunc(ctx, server.Close)
	return server.URL, nil
}
