package demo

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/status"
)

func (s *stage) installApps(ctx context.Context) (string, error) {
	wiki := object("sys.bytetrade.io/v1alpha1", "AppEnv", "wiki-demo", "wiki-demo")
	mailer := object("sys.bytetrade.io/v1alpha1", "AppEnv", "mail", "mailer")

	return "a plain Deployment and an Olares app use SMTP_HOST", inOrder(
		func() error { return s.apply(ctx, "appenv/applicationmanager-crd.yaml") },
		func() error { return s.apply(ctx, "demo/env.yaml") },
		func() error { return retry(ctx, func() error { return s.apply(ctx, "demo/env-olares.yaml") }) }, // until the new CRD is served
		func() error { return s.awaitState(ctx, mailer, status.StateReady) },
		func() error { return s.awaitRestarts(ctx, "mail", "mailer", 0) },
		func() error { return s.awaitState(ctx, wiki, status.StateReady) },
	)
}

func (s *stage) breakSecret(ctx context.Context) (string, error) {
	const example, secret = "demo/label.yaml", " -n billing secret/db"
	restarts := func(api int) func() error {
		return func() error {
			return errors.Join(s.awaitRestarts(ctx, "billing", "api", api), s.awaitRestarts(ctx, "billing", "web", 0))
		}
	}
	shows := func(command, text string) func() error {
		return func() error {
			return retry(ctx, func() error {
				output, err := s.quintet(ctx, 0, command+secret)
				return errors.Join(err, expect(output+" has "+text, strings.Contains(output, text), true))
			})
		}
	}
	if !s.RealNode {
		return "left out, as a simulated pod cannot crash; `make demo-real` shows it", nil
	}
	return "api crashed on the new value and got the old one back; web was not touched", inOrder(
		func() error { return s.apply(ctx, example) },
		restarts(0),
		func() error {
			_, err := s.Kubectl(ctx, "label", "-n", "billing", "secret/db", "quintet.dev/staged=true")
			s.transcript.WriteString("$ kubectl label" + secret + " quintet.dev/staged=true\n")
			return err
		},
		shows("history", "Good"),
		func() error { return s.planAndApply(ctx, example, "MODE: serve", "MODE: crash-0s") },
		shows("status", "was rolled back"),
		restarts(2), // forward, then back
		func() error { return s.show(ctx, 0, "history"+secret) },
		func() error { return s.awaitAnswer(ctx, "billing", "api", "/env/MODE", "serve") },
		func() error { return s.show(ctx, 0, "undo"+secret) },
	)
}

func (s *stage) changeValue(ctx context.Context) (string, error) {
	const newHost = "relay.example.com"
	manager := object("app.bytetrade.io/v1alpha1", "ApplicationManager", "", "wiki-demo-wiki")
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "mail", Name: "mailer-env"}}

	return "the Deployment got the value and restarted; the Olares app was asked to redeploy", inOrder(
		func() error {
			return s.planAndApply(ctx, "demo/env.yaml", "value: smtp.example.com", "value: "+newHost)
		},
		func() error {
			return s.await(ctx, secret, func() error { return expect("SMTP_HOST", string(secret.Data["SMTP_HOST"]), newHost) })
		},
		func() error {
			return s.await(ctx, manager, func() error {
				return errors.Join(expect("state", field(manager, "status", "state"), "applyingEnv"),
					expect("operations so far", field(manager, "status", "opGeneration"), "2"))
			})
		},
		func() error { return s.awaitRestarts(ctx, "mail", "mailer", 1) },
		func() error { return s.awaitAnswer(ctx, "mail", "mailer", "/env/SMTP_HOST", newHost) },
	)
}
