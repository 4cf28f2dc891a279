package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

const (
	// answerTimeout is above source-controller's own default for a request to a repository.
	answerTimeout = 2 * time.Minute
	answerCheck   = 250 * time.Millisecond
)

// fluxResolver pins charts that have a sourceRef, for one plan. It asks source-controller by way of a short-lived object,
// so whatever that can log in to, reach or verify works here too.
type fluxResolver struct {
	*reconciler
	group *v1alpha1.ApplicationGroup
	// refreshed holds a func() error for each HelmRepository, which has its index read once.
	refreshed sync.Map
}

func (f *fluxResolver) resolve(ctx context.Context, chart plan.Chart) (plan.Chart, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	question, err := f.question(ctx, chart)
	var revision string
	if err == nil {
		revision, err = f.ask(ctx, question)
	}
	if err != nil {
		return chart, fmt.Errorf("%s: %w", chart.Source, err)
	}
	return plan.PinnedAt(chart, revision), nil
}

// question returns a Flux source whose artifact will be the wanted chart.
func (f *fluxResolver) question(ctx context.Context, chart plan.Chart) (*unstructured.Unstructured, error) {
	ref := chart.Source.Ref
	key := types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
	if ref.Kind == sourcev1.OCIRepositoryKind {
		original := fluxSource(ref.Kind)
		if err := f.live.Get(ctx, key, original); err != nil {
			return nil, err
		}
		return f.surveyor.Site(f.group.Name).OCIRepository(key, original, plan.OCIReference(chart)), nil
	}
	refresh, _ := f.refreshed.LoadOrStore(key, sync.OnceValue(func() error { return f.refreshIndex(ctx, key) }))
	if err := refresh.(func() error)(); err != nil {
		return nil, err
	}
	question := fluxSource(sourcev1.HelmChartKind)
	question.SetNamespace(key.Namespace)
	question.Object["spec"] = map[string]any{
		"chart": chart.Name, "version": chart.Version, "interval": "1h",
		"sourceRef": map[string]any{"kind": ref.Kind, "name": ref.Name},
	}
	return question, nil
}

func fluxSource(kind string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(sourcev1.GroupVersion.WithKind(kind))
	return object
}

// refreshIndex makes Flux read an index again, since the wanted version may be newer than its copy.
func (f *fluxResolver) refreshIndex(ctx context.Context, key types.NamespacedName) error {
	repository := &sourcev1.HelmRepository{}
	if err := f.live.Get(ctx, key, repository); err != nil {
		return err
	}
	if repository.Spec.Type == sourcev1.HelmRepositoryTypeOCI || repository.Spec.Suspend {
		return nil
	}
	before := repository.DeepCopy()
	metav1.SetMetaDataAnnotation(&repository.ObjectMeta, fluxmeta.ReconcileRequestAnnotation, f.clock.Now().Format(time.RFC3339Nano))
	err := f.client.Patch(ctx, repository, client.MergeFrom(before))
	if err != nil {
		return err
	}
	err = f.awaitAnswer(ctx, repository, func() bool {
		return repository.Status.LastHandledReconcileAt == repository.Annotations[fluxmeta.ReconcileRequestAnnotation]
	})
	if problem := plan.JudgeSource(repository.Status.Conditions, repository.Generation).Problem; err == nil && problem != "" {
		return errors.New(problem)
	}
	return err
}

// ask creates the source, returns the revision of its artifact and deletes it.
func (f *fluxResolver) ask(ctx context.Context, question *unstructured.Unstructured) (string, error) {
	question.SetName("")
	question.SetGenerateName("appgroup-lookup-")
	// If the operator dies before it has deleted the source, that goes with the group.
	question.SetOwnerReferences([]metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "ApplicationGroup", Name: f.group.Name, UID: f.group.UID,
	}})
	err := f.client.Create(ctx, question)
	if err != nil {
		return "", err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = f.client.Delete(ctx, question)
	}()

	var answer struct {
		Status sourcev1.HelmChartStatus `json:"status"`
	}
	var problem string
	err = f.awaitAnswer(ctx, question, func() bool {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(question.Object, &answer) // both kinds have the fields that count
		problem = plan.JudgeSource(answer.Status.Conditions, question.GetGeneration()).Problem
		return problem != "" || answer.Status.Artifact != nil
	})
	switch {
	case err != nil:
		return "", err
	case problem != "":
		return "", chartrepo.FluxError(problem)
	}
	return answer.Status.Artifact.Revision, nil
}

func (f *fluxResolver) awaitAnswer(ctx context.Context, obj client.Object, answered func() bool) error {
	err := wait.PollUntilContextCancel(ctx, answerCheck, false, func(ctx context.Context) (bool, error) {
		err := f.live.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		return err == nil && answered(), err
	})
	if err != nil && ctx.Err() != nil {
		return errNoAnswer
	}
	return err
}

var errNoAnswer = errors.New("no answer from Flux's source-controller, which is busy or down")
