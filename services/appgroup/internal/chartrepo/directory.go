package chartrepo

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Directory keeps archives under their digests. Nothing depends on it: it
// saves a download, and shows what was staged. The empty directory keeps nothing.
type Directory string

// A digest comes from a repository's index, so it cannot be trusted as a file name.
var digestPattern = regexp.MustCompile(`^sha256:([0-9a-f]{64})$`)

func (d Directory) path(digest string) (string, bool) {
	match := digestPattern.FindStringSubmatch(digest)
	if d == "" || match == nil {
		return "", false
	}
	return filepath.Join(string(d), match[1]+".tgz"), true
}

// read checks the digest, so a torn or tampered file is only a miss.
func (d Directory) read(digest string) ([]byte, bool) {
	path, ok := d.path(digest)
	if !ok {
		return nil, false
	}
	archive, err := os.ReadFile(path)
	return archive, err == nil && Digest(archive) == digest
}

// Keep stores an archive, or logs why it cannot.
func (d Directory) Keep(ctx context.Context, archive []byte) {
	path, ok := d.path(Digest(archive))
	if !ok {
		return
	}
	err := os.MkdirAll(string(d), 0o700)
	if err == nil {
		err = os.WriteFile(path, archive, 0o600)
	}
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot keep an archive in --chart-store-path; going on without it")
	}
}
