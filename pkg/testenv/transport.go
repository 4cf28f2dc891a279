package testenv

import "net/http"

// RoundTripper lets a function stand between an operator and the API server, through rest.Config.Wrap.
type RoundTripper func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (f RoundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
