package fanout

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/transport"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
)

// CheckLabel is "true" on a ConfigMap in the operator's namespace whose key "query" is a metric check.
const CheckLabel = "quintet.dev/check"

const (
	reasonCheckFailed = "CheckFailed"
	queryTimeout      = 5 * time.Second
)

var errNoPrometheus = fmt.Errorf("annotation %s needs the operator's flag --prometheus-url (chart value prometheus.url)",
	rollout.ChecksAnnotation)

type prometheusFlags struct{ url, tenant, tokenFile, caFile string }

func (f *prometheusFlags) bind(flags *flag.FlagSet) {
	flags.StringVar(&f.url, "prometheus-url", "", "URL of the Prometheus that answers the queries of metric checks.")
	flags.StringVar(&f.tenant, "prometheus-tenant", "", "Tenant to name in the header X-Scope-OrgID, which Mimir and Cortex need.")
	flags.StringVar(&f.tokenFile, "prometheus-token-file", "", "File with a bearer token for it, which is read again as it changes.")
	flags.StringVar(&f.caFile, "prometheus-ca-file", "", "File with the certificates that its own must chain to, instead of the system's.")
}

func (f prometheusFlags) connect() (promv1.API, error) {
	if f.url == "" {
		return nil, nil
	}
	if address, err := url.Parse(f.url); err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") {
		return nil, errors.New("--prometheus-url must start with http:// or https://")
	}
	roundTripper, err := transport.New(&transport.Config{BearerTokenFile: f.tokenFile, TLS: transport.TLSConfig{CAFile: f.caFile}})
	if err != nil {
		return nil, fmt.Errorf("read the credentials for Prometheus: %w", err)
	}
	if f.tenant != "" {
		roundTripper = withTenant{roundTripper, f.tenant}
	}
	connection, err := promapi.NewClient(promapi.Config{Address: f.url, RoundTripper: roundTripper})
	return promv1.NewAPI(connection), err
}

type withTenant struct {
	next   http.RoundTripper
	tenant string
}

func (t withTenant) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-Scope-OrgID", t.tenant)
	return t.next.RoundTrip(request)
}

// checkResult is a pass if it is empty. Tenants read the problem, so it quotes no sample and no server.
type checkResult struct {
	failed  bool
	problem string
}

func (p *prober) check(ctx context.Context, name, target string) checkResult {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var definition corev1.ConfigMap
	key := client.ObjectKey{Namespace: p.mgr.Namespace, Name: name}
	if err := p.mgr.GetAPIReader().Get(ctx, key, &definition); client.IgnoreNotFound(err) != nil {
		return checkResult{problem: "its ConfigMap cannot be read"}
	}
	if definition.Labels[CheckLabel] != "true" || definition.Data["query"] == "" {
		return checkResult{problem: fmt.Sprintf("there is no ConfigMap %s with the label %s=true and the key query", key, CheckLabel)}
	}
	// With no time given, Prometheus uses its own clock.
	value, warnings, err := p.prometheus.Query(ctx, queryFor(definition.Data["query"], target), time.Time{})
	if err == nil && slices.ContainsFunc(warnings, meansPartial) {
		ctrl.LoggerFrom(ctx).Info("A check's answer is partial", "check", name, "target", target, "warnings", warnings)
		return checkResult{problem: "Prometheus gives a partial answer; see the operator's log"}
	} else if err == nil {
		return judgeSamples(value)
	}
	ctrl.LoggerFrom(ctx).Info("A check's query failed", "check", name, "target", target, "cause", err.Error())
	switch answer, answered := errors.AsType[*promv1.Error](err); {
	case ctx.Err() != nil:
		return checkResult{problem: fmt.Sprint("Prometheus does not answer within ", queryTimeout)}
	case answered && answer.Type == promv1.ErrBadData:
		return checkResult{problem: "Prometheus rejects its query; see the operator's log"}
	case answered:
		return checkResult{problem: "Prometheus answers with an error; see the operator's log"}
	}
	return checkResult{problem: "Prometheus cannot be reached; see the operator's log"}
}

// meansPartial is false for the remarks on a query's style, which Thanos lists among its warnings.
func meansPartial(warning string) bool {
	return !strings.HasPrefix(warning, "PromQL info") && !strings.HasPrefix(warning, "PromQL warning")
}

// queryFor puts the target's names into a query, escaped for a PromQL string, whose rules are Go's.
func queryFor(query, target string) string {
	escape := func(text string) string {
		quoted := strconv.Quote(text)
		return strings.NewReplacer("'", `\x27`, "`", `\x60`).Replace(quoted[1 : len(quoted)-1])
	}
	namespace, _, _ := strings.Cut(target, "/")
	name := target[strings.LastIndex(target, "/")+1:]
	return strings.NewReplacer("$namespace", escape(namespace), "$name", escape(name)).Replace(query)
}

func judgeSamples(value model.Value) checkResult {
	var samples model.Vector
	switch value := value.(type) {
	case model.Vector:
		samples = value
	case *model.Scalar:
		samples = model.Vector{{Value: value.Value}}
	default:
		return checkResult{problem: "its query gives neither an instant vector nor a number"}
	}
	var result checkResult
	for _, sample := range samples {
		if sample.Histogram != nil || math.IsNaN(float64(sample.Value)) {
			result.problem = "its query gives NaN"
		} else if sample.Value == 0 {
			return checkResult{failed: true}
		}
	}
	if len(samples) == 0 {
		result.problem = "its query gives no data"
	}
	return result
}
