// Package bucket keeps chart packages in an S3 bucket.
package bucket

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/url"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/prometheus/client_golang/prometheus"
)

// MaxPackageBytes bounds what one download or check holds in memory.
const MaxPackageBytes = 20 << 20

const requestTimeout = 30 * time.Second

// Each error of a Bucket is one of the first three.
var (
	ErrNotFound    = errors.New("there is no package")
	ErrTooLarge    = fmt.Errorf("it is larger than %d MiB", MaxPackageBytes>>20)
	ErrUnavailable = errors.New("the bucket cannot be used")
	// ErrDenied comes with ErrUnavailable. S3 answers so for a missing object too, unless the caller may list.
	ErrDenied = errors.New("the object is missing or may not be read")
)

// Options locate a bucket. Credentials come from the environment.
type Options struct {
	Endpoint, Name, Region string
	PathStyle              bool
}

// Bind adds the flags.
func (o *Options) Bind(flags *flag.FlagSet) {
	flags.StringVar(&o.Endpoint, "s3-endpoint", "",
		"URL of an S3 server to keep packages in. Without one they stay in spec.data.")
	flags.StringVar(&o.Name, "s3-bucket", "app-store", "Name of the bucket, which must exist.")
	flags.StringVar(&o.Region, "s3-region", "us-east-1", "Region of the bucket.")
	flags.BoolVar(&o.PathStyle, "s3-force-path-style", true,
		"Put the bucket's name in the path of a request, not in the host name.")
}

// Bucket is one S3 bucket. It is also the collector of its failure count.
type Bucket struct {
	prometheus.Collector

	client   *minio.Client
	name     string
	failures *prometheus.CounterVec
}

// Open contacts nothing. It returns nil if there is no endpoint.
func Open(opts Options) (*Bucket, error) {
	if opts.Endpoint == "" {
		return nil, nil
	}
	endpoint, err := url.Parse(opts.Endpoint)
	if err != nil || (endpoint.Scheme != "http" && endpoint.Scheme != "https") || endpoint.User != nil || len(endpoint.Path) > 1 {
		return nil, errors.New("--s3-endpoint must be http://HOST[:PORT] or https://HOST[:PORT]")
	}
	lookup := minio.BucketLookupDNS
	if opts.PathStyle {
		lookup = minio.BucketLookupPath
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: findCredentials(), Secure: endpoint.Scheme == "https", Region: opts.Region, BucketLookup: lookup,
		MaxRetries: 1, // callers retry, and report the failure meanwhile
	})
	if err != nil {
		return nil, fmt.Errorf("--s3-endpoint: %w", err)
	}
	failures := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "quintet_helmapp_bucket_errors_total", Help: "Requests to the bucket that failed.",
	}, []string{"operation"})
	return &Bucket{Collector: failures, client: client, name: opts.Name, failures: failures}, nil
}

// Get returns the first of keys that exists.
func (b *Bucket) Get(ctx context.Context, keys ...string) ([]byte, error) {
	verdict := ErrNotFound
	for _, key := range keys {
		switch data, err := b.get(ctx, key); {
		case errors.Is(err, ErrDenied):
			verdict = err
		case !errors.Is(err, ErrNotFound):
			return data, err
		}
	}
	return nil, verdict
}

func (b *Bucket) get(ctx context.Context, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, info, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	switch code := minio.ToErrorResponse(err).Code; {
	case code == minio.NoSuchKey:
		return nil, ErrNotFound
	case code == minio.AccessDenied:
		return nil, b.failed("read", key, ErrDenied)
	case err != nil:
		return nil, b.failed("read", key, err)
	}
	defer body.Close()
	if info.Size < 0 || info.Size > MaxPackageBytes {
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size)
	_, err = io.ReadFull(body, data)
	return data, b.failed("read", key, err)
}

// Put returns once the server has checked and stored data.
func (b *Bucket) Put(ctx context.Context, key string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(data), int64(len(data)),
		minio.PutObjectOptions{ContentType: "application/gzip", SendContentMd5: true, DisableMultipart: true})
	return b.failed("write", key, err)
}

// Delete removes keys. One that is absent is no error.
func (b *Bucket) Delete(ctx context.Context, keys ...string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, key := range keys {
		err := b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{})
		if err != nil && minio.ToErrorResponse(err).Code != minio.NoSuchKey {
			return b.failed("delete", key, err)
		}
	}
	return nil
}

func (b *Bucket) failed(operation, key string, err error) error {
	if err == nil {
		return nil
	}
	b.failures.WithLabelValues(operation).Inc()
	// The message goes into a status. The local port differs at each attempt, and would cause a write each time.
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	}
	return fmt.Errorf("%w: %s %s in bucket %s: %w", ErrUnavailable, operation, key, b.name, err)
}
