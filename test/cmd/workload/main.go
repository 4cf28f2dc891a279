// Workload is the program that tests and demos run on the real node. It works, or fails in a chosen way.
//
// Its mode is the "mode" in a Function's config file, or else $MODE:
//
//	serve        answer on port 8080
//	unready      the same, but /readyz fails
//	slow-25s     the same, but /readyz fails for that long
//	errors       the same, but / fails and counts an error
//	crash-4s     serve for that long, and exit with code 17; crash-0s exits at once
//	crash-once   exit with code 17 the first time, and then serve; needs a volume at /tmp
//	crash-twice  the same, the first two times
//	sleep        do nothing
//
// With $LOGIN_URL it first logs in there with $PASSWORD, and exits with code 17 if that is refused. Its own
// /login/PASSWORD accepts those in $PASSWORDS.
//
// After /break it exits with code 17, and so at every start; that needs the volume too.
//
// The other paths are /, /readyz, /metrics, /config, /env, /env/NAME and /files/, which shows /mnt. As a Job, it takes
// the arguments "migrate", which succeeds unless the mode is to crash, or "call URL", which succeeds if the URL answers 200.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	crashCode  = 17
	brokenMark = "/tmp/broken"
)

func main() {
	config, _ := os.ReadFile(os.Getenv("FS_CONFIG_PATH")) // only a Function has one
	mode := cmp.Or(os.Getenv("MODE"), "serve")
	if set := regexp.MustCompile(`(?m)^ +"?mode"?: "?([\w-]+)`).FindSubmatch(config); set != nil {
		mode = string(set[1])
	}
	log.Printf("mode %s", mode)
	if _, err := os.Stat(brokenMark); err == nil {
		os.Exit(crashCode)
	}
	if after, ok := strings.CutPrefix(mode, "crash-"); ok {
		planCrash(after)
	}

	if url := os.Getenv("LOGIN_URL"); url != "" && call(url+os.Getenv("PASSWORD")) != nil {
		os.Exit(crashCode)
	}

	switch args := slices.Concat(os.Args[1:], []string{"", ""}); args[0] {
	case "migrate":
	case "call":
		if err := call(args[1]); err != nil {
			log.Fatal(err)
		}
	default:
		if mode != "sleep" {
			go func() { log.Fatal(http.ListenAndServe(":8080", handler(mode, config))) }()
		}
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
		<-ctx.Done()
		stop()
	}
}

func planCrash(after string) {
	if times, counted := map[string]int{"once": 1, "twice": 2}[after]; counted {
		for i := range times {
			if os.Mkdir(fmt.Sprint("/tmp/crashed-", i), 0o700) == nil {
				os.Exit(crashCode)
			}
		}
		return
	}
	delay, err := time.ParseDuration(after)
	if err != nil || delay == 0 {
		os.Exit(crashCode)
	}
	time.AfterFunc(delay, func() { os.Exit(crashCode) })
}

func handler(mode string, config []byte) http.Handler {
	var requests, failures atomic.Int64
	startup, _ := time.ParseDuration(strings.TrimPrefix(mode, "slow-")) // zero in other modes
	readyAt := time.Now().Add(startup)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		if mode == "errors" {
			failures.Add(1)
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprintln(w, "mode", mode)
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if mode == "unready" || time.Now().Before(readyAt) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprintf(w, "workload_requests_total %d\nworkload_errors_total %d\n", requests.Load(), failures.Load())
		// As with Prometheus' client libraries, a code has no series until it has been sent.
		if code := map[bool]int{false: http.StatusOK, true: http.StatusInternalServerError}[mode == "errors"]; requests.Load() > 0 {
			fmt.Fprintf(w, "http_requests_total{code=\"%d\"} %d\n", code, requests.Load())
		}
	})
	mux.HandleFunc("GET /break", func(http.ResponseWriter, *http.Request) {
		if os.Mkdir(brokenMark, 0o700) == nil {
			time.AfterFunc(time.Second, func() { os.Exit(crashCode) })
		}
	})
	mux.HandleFunc("GET /login/{password}", func(w http.ResponseWriter, r *http.Request) {
		if !slices.Contains(strings.Fields(os.Getenv("PASSWORDS")), r.PathValue("password")) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	mux.HandleFunc("GET /config", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(config) })
	mux.HandleFunc("GET /env/{name}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, os.Getenv(r.PathValue("name"))) })
	mux.HandleFunc("GET /env", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, slices.Sorted(slices.Values(os.Environ())))
	})
	mux.Handle("GET /files/", http.StripPrefix("/files", http.FileServer(http.Dir("/mnt"))))
	return mux
}

// call tries for a few seconds, since a Service reaches a new pod a moment after that pod is ready.
func call(url string) error {
	client := &http.Client{Timeout: 2 * time.Second}
	for tries := 1; ; tries++ {
		reply, err := client.Get(url)
		if err != nil && tries < 10 {
			time.Sleep(time.Second)
			continue
		} else if err != nil {
			return err
		}
		body, err := io.ReadAll(reply.Body)
		log.Printf("%s answered %s: %s", url, reply.Status, body)
		if reply.StatusCode != http.StatusOK {
			err = errors.New("that is not 200")
		}
		return errors.Join(err, reply.Body.Close())
	}
}
