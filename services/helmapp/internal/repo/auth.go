package repo

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// authorized reads the credentials for each request, so that a changed Secret applies without a restart.
func authorized(req *http.Request, dir string) (bool, error) {
	if dir == "" {
		return true, nil
	}
	wantUser, wantPassword, err := readCredentials(dir)
	if err != nil {
		return false, err
	}
	user, password, _ := req.BasicAuth()
	return equalSecrets(user, wantUser)&equalSecrets(password, wantPassword) == 1, nil
}

func readCredentials(dir string) (user, password string, err error) {
	read := func(name string) string {
		text, readErr := os.ReadFile(filepath.Join(dir, name))
		err = errors.Join(err, readErr)
		return strings.TrimRight(string(text), "\r\n")
	}
	user, password = read("username"), read("password")
	if err == nil && (user == "" || password == "") {
		err = errors.New("username and password must not be empty, or helm would not send them")
	}
	return user, password, err
}

// equalSecrets returns 1 or 0, in a time that tells nothing of either text.
func equalSecrets(a, b string) int {
	sumA, sumB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(sumA[:], sumB[:])
}
