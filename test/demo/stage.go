package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/test/sandbox"
)

// storeInCluster is the store's URL as the example files have it.
const storeInCluster = "http://quintet-helmapp.quintet-system.svc:8080"

// stage is the sandbox, with the moves that the steps share.
type stage struct {
	*sandbox.Sandbox
	// transcript holds the commands that the present step shows, with their output.
	transcript strings.Builder
}

func (s *stage) storeURL() string { return "http://" + s.Operator("helmapp").Address("repo") }

// example reads a file under deploy/examples, with the store's address in this sandbox and each old, new pair replaced.
func (s *stage) example(name string, oldNew ...string) (string, error) {
	text, err := os.ReadFile(filepath.Join(s.Root, "deploy", "examples", name))
	return strings.NewReplacer(append(oldNew, storeInCluster, s.storeURL())...).Replace(string(text)), err
}

func (s *stage) apply(ctx context.Context, name string, oldNew ...string) error {
	manifests, err := s.example(name, oldNew...)
	if err != nil {
		return err
	}
	return s.Apply(ctx, manifests)
}

func (s *stage) patch(ctx context.Context, obj client.Object, mergePatch string) error {
	return s.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(mergePatch)))
}

// await reads obj until check accepts it.
func (s *stage) await(ctx context.Context, obj client.Object, check func() error) error {
	key := client.ObjectKeyFromObject(obj)
	return s.explain(obj, retry(ctx, func() error {
		// The read outlasts ctx, so that the last word is about the object and not about the deadline.
		read, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if err := s.Client.Get(read, key, obj); err != nil {
			return err
		}
		return check()
	}))
}

// explain adds to an error which object it is about, and what that object's conditions were.
func (s *stage) explain(obj client.Object, err error) error {
	if err == nil {
		return nil
	}
	kind, _ := s.Client.GroupVersionKindFor(obj)
	var lines strings.Builder
	for _, c := range conditionsOf(obj) {
		fmt.Fprintf(&lines, "\n  %s=%s %s: %s", c.Type, c.Status, c.Reason, c.Message)
	}
	if lines.Len() == 0 {
		lines.WriteString(" none")
	}
	return fmt.Errorf("%s %s: %w\nIts conditions:%s", kind.Kind, path.Join(obj.GetNamespace(), obj.GetName()), err, &lines)
}

// awaitState waits until obj reports a state for its present generation.
func (s *stage) awaitState(ctx context.Context, obj client.Object, state status.State) error {
	return s.await(ctx, obj, func() error { return inState(obj, state) })
}

func inState(obj client.Object, state status.State) error {
	conditions := conditionsOf(obj)
	for _, condition := range conditions {
		if condition.Type == string(state) && condition.ObservedGeneration == obj.GetGeneration() {
			return expect("state", status.Of(conditions).State, state)
		}
	}
	return fmt.Errorf("not %s at generation %d", state, obj.GetGeneration())
}

// awaitRestarts waits until a Deployment is ready, having changed its pod template exactly that many times.
func (s *stage) awaitRestarts(ctx context.Context, namespace, name string, restarts int) error {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	return s.await(ctx, d, func() error {
		return errors.Join(
			expect("revision", d.Annotations["deployment.kubernetes.io/revision"], fmt.Sprint(restarts+1)),
			expect("observed generation", d.Status.ObservedGeneration, d.Generation),
			expect("pods, updated pods and ready pods", []int32{d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.ReadyReplicas},
				[]int32{1, 1, 1}))
	})
}

func (s *stage) expectImage(ctx context.Context, namespace, name, image string) error {
	var deployment appsv1.Deployment
	if err := s.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &deployment); err != nil {
		return err
	}
	return expect("image of "+name, deployment.Spec.Template.Spec.Containers[0].Image, image)
}

// awaitAnswer waits until a real container's answer on a path matches, and shows the match. A simulated one is not asked.
func (s *stage) awaitAnswer(ctx context.Context, namespace, name, path, pattern string) error {
	if !s.RealNode {
		return nil
	}
	return retry(ctx, func() error {
		answer, err := s.Ask(ctx, namespace, name, path)
		match := regexp.MustCompile(pattern).FindString(answer)
		if match == "" {
			return errors.Join(err, fmt.Errorf("%s answers %q on %s, with no %s", name, answer, path, pattern))
		}
		fmt.Fprintf(&s.transcript, "The container of %s answers on %s: %s\n", name, path, match)
		return nil
	})
}

func retry(ctx context.Context, check func() error) error {
	for {
		err := check()
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func expect[T any](what string, got, want T) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

// inOrder runs each function until one fails.
func inOrder(moves ...func() error) error {
	for _, move := range moves {
		if err := move(); err != nil {
			return err
		}
	}
	return nil
}

func object(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name},
	}}
}

func field(obj *unstructured.Unstructured, keys ...string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, keys...)
	return fmt.Sprint(value)
}

func conditionsOf(obj client.Object) []metav1.Condition {
	var shape struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj); err == nil {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &shape) // any other shape has no conditions to show
	}
	return shape.Status.Conditions
}
