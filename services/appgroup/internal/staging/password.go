package staging

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	username      = "flux"
	keySecretName = "appgroup-staging-key"
	keyField      = "key"

	// keyLifetime lets replicas follow a replaced key, without letting callers who
	// have no password cause a request to the API server for each of theirs.
	keyLifetime = time.Second
)

// passwords derives each group's password from one generated key, so that
// whoever reads one group's credentials cannot read another's charts.
type passwords struct {
	secrets *secrets

	mu     sync.Mutex
	key    []byte
	readAt time.Time
}

func (p *passwords) of(ctx context.Context, id string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.readAt) > keyLifetime {
		key, err := p.loadKey(ctx)
		if err != nil {
			return "", fmt.Errorf("staging key %s/%s: %w", p.secrets.namespace, keySecretName, err)
		}
		p.key, p.readAt = key, time.Now()
	}
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(id))
	return hex.EncodeToString(mac.Sum(nil)), nil
}

func (p *passwords) loadKey(ctx context.Context) ([]byte, error) {
	name := client.ObjectKey{Namespace: p.secrets.namespace, Name: keySecretName}
	secret := &corev1.Secret{}
	err := p.secrets.reader.Get(ctx, name, secret)
	if apierrors.IsNotFound(err) {
		// If another replica gets there first, its key is the one.
		err = client.IgnoreAlreadyExists(p.secrets.writer.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
			Immutable:  new(true),
			Data:       map[string][]byte{keyField: []byte(rand.Text())},
		}))
		if err == nil {
			err = p.secrets.reader.Get(ctx, name, secret)
		}
	}
	if err == nil && len(secret.Data[keyField]) == 0 {
		err = fmt.Errorf("the Secret has no %q; delete it to have one generated", keyField)
	}
	return secret.Data[keyField], err
}
