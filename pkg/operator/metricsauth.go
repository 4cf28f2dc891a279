package operator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const (
	reviewTimeout   = 10 * time.Second
	verdictLifetime = time.Minute
	maxVerdicts     = 1024
)

// reviewer asks the API server who a caller is, and whether it may use a path.
type reviewer struct {
	tokens authentication.TokenReviewInterface
	access authorization.SubjectAccessReviewInterface
	// verdicts holds the HTTP status for each recent question, so that a scrape seldom costs a review.
	verdicts *cache.LRUExpireCache
}

// guardMetrics lets in only the callers that Kubernetes authenticates and authorizes. controller-runtime's filter
// does the same, but links in the API server's libraries, with CEL and gRPC: a binary of 54 MiB against 34.
func guardMetrics(config *rest.Config, httpClient *http.Client) (metricsserver.Filter, error) {
	tokens, err := authentication.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	access, err := authorization.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	r := &reviewer{tokens.TokenReviews(), access.SubjectAccessReviews(), cache.NewLRUExpireCache(maxVerdicts)}
	return func(log logr.Logger, next http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			verdict, err := r.verdict(req)
			if err != nil {
				log.Error(err, "Cannot check a request for metrics")
				verdict = http.StatusInternalServerError
			}
			if verdict != http.StatusOK {
				http.Error(w, http.StatusText(verdict), verdict)
				return
			}
			next.ServeHTTP(w, req)
		}), nil
	}, nil
}

func (r *reviewer) verdict(req *http.Request) (int, error) {
	credentials := strings.Fields(req.Header.Get("Authorization"))
	if len(credentials) != 2 || !strings.EqualFold(credentials[0], "Bearer") {
		return http.StatusUnauthorized, nil
	}
	token, action := credentials[1], authorizationv1.NonResourceAttributes{Verb: strings.ToLower(req.Method), Path: req.URL.Path}
	question := sha256.Sum256([]byte(token + " " + action.Verb + " " + action.Path))
	if known, ok := r.verdicts.Get(question); ok {
		return known.(int), nil
	}
	verdict, err := r.review(req.Context(), token, action)
	if err == nil {
		r.verdicts.Add(question, verdict, verdictLifetime)
	}
	return verdict, err
}

func (r *reviewer) review(ctx context.Context, token string, action authorizationv1.NonResourceAttributes) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	identity, err := r.tokens.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}},
		metav1.CreateOptions{})
	if err != nil {
		return 0, fmt.Errorf("review the token: %w", err)
	}
	if !identity.Status.Authenticated {
		return http.StatusUnauthorized, nil
	}

	user := identity.Status.User
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, NonResourceAttributes: &action,
		Extra: map[string]authorizationv1.ExtraValue{},
	}
	for key, values := range user.Extra {
		spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	access, err := r.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		return 0, fmt.Errorf("review the access of %s: %w", user.Username, err)
	}
	if !access.Status.Allowed {
		return http.StatusForbidden, nil
	}
	return http.StatusOK, nil
}
