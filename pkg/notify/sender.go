// Package notify posts what became of rollouts to a webhook, such as Slack's or Mattermost's.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
)

// These bound the memory that a receiver's outage can take.
const (
	queueLength = 1000
	maxTargets  = 20
)

// errRejected is about one message, which would hold up all later ones if it were tried again.
var errRejected = errors.New("the receiver rejects the message")

// Sender posts messages in order, each until the receiver takes it. They wait in memory. A nil Sender sends nothing.
type Sender struct {
	urlFile string
	log     logr.Logger
	queue   chan Message
	client  http.Client
	// The pause after a failure doubles from firstPause to maxPause.
	firstPause, maxPause time.Duration
}

// Start returns a sender that works until ctx ends, or nil if urlFile is empty.
// The file is read for each post, so the URL can change without a restart.
func Start(ctx context.Context, urlFile string) *Sender {
	if urlFile == "" {
		return nil
	}
	s := newSender(urlFile, logr.FromContextOrDiscard(ctx))
	// Rollouts go on without notifications, but the first halt is too late to learn of the fault.
	if _, err := s.readURL(); err != nil {
		s.log.Error(err, "Notifications cannot be sent")
	}
	go s.run(ctx)
	return s
}

func newSender(urlFile string, log logr.Logger) *Sender {
	return &Sender{
		urlFile: urlFile, log: log, queue: make(chan Message, queueLength), firstPause: time.Second, maxPause: 30 * time.Second,
		client: http.Client{
			Timeout: 10 * time.Second,
			// A redirect turns the POST into a GET, whose success would pass for a delivery.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Send never waits. If the queue is full, the oldest message makes room.
func (s *Sender) Send(message Message) {
	if s == nil {
		return
	}
	message.FailedTargets = slices.Clone(message.FailedTargets[:min(len(message.FailedTargets), maxTargets)])
	for {
		select {
		case s.queue <- message:
			return
		default:
		}
		select {
		case oldest := <-s.queue:
			s.log.Error(nil, "Dropped a notification, as too many wait", "text", oldest.Text())
		default:
		}
	}
}

func (s *Sender) run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case message := <-s.queue:
			s.deliver(ctx, message)
		}
	}
}

func (s *Sender) deliver(ctx context.Context, message Message) {
	for pause := s.firstPause; ctx.Err() == nil; pause = min(2*pause, s.maxPause) {
		err := s.post(ctx, message)
		if err == nil {
			return
		} else if errors.Is(err, errRejected) {
			s.log.Error(err, "Dropped a notification", "text", message.Text())
			return
		}
		s.log.Error(err, "A notification was not delivered, and will be tried again", "text", message.Text(), "waiting", len(s.queue))
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// post returns errors that hold no part of the URL, which is a credential.
func (s *Sender) post(ctx context.Context, message Message) error {
	address, err := s.readURL()
	if err != nil {
		return err
	}
	body, _ := json.Marshal(struct { // it holds only text, numbers and a time
		Text string `json:"text"`
		Message
	}{message.Text(), message})
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body)) // the URL has been parsed
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		// The outer error quotes the URL, and the inner one can name its host.
		return errors.New(strings.ReplaceAll(errors.Unwrap(err).Error(), address.Hostname(), "(receiver)"))
	}
	_ = response.Body.Close()
	switch code := response.StatusCode; {
	case code/100 == 2:
		return nil
	case code == http.StatusBadRequest || code == http.StatusRequestEntityTooLarge || code == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w with status %d", errRejected, code)
	default:
		return fmt.Errorf("the receiver answers with status %d", code)
	}
}

func (s *Sender) readURL() (*url.URL, error) {
	content, err := os.ReadFile(s.urlFile)
	if err != nil {
		// The path is left out, in case the flag was given the URL itself.
		return nil, fmt.Errorf("read the file of --notify-url-file: %w", errors.Unwrap(err))
	}
	address, err := url.Parse(strings.Trim(string(content), "\ufeff \t\r\n"))
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("the file of --notify-url-file must hold one URL that starts with http:// or https://")
	}
	return address, nil
}
