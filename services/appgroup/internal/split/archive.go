package split

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"
)

// fileSet is a chart's files by path.
type fileSet map[string][]byte

// digest covers the files rather than the archive, whose compression may change with Go's version.
func (f fileSet) digest(salt string) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", salt)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(sum, "%q%d:%s", name, len(f[name]), f[name])
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// archive packages the files below one directory, the same way every time.
func (f fileSet) archive(dir string) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	packed := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &tar.Header{Name: path.Join(dir, name), Mode: 0o644, Size: int64(len(f[name])), ModTime: time.Unix(0, 0)}
		if err := packed.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := packed.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(packed.Close(), zipped.Close())
	return out.Bytes(), err
}
