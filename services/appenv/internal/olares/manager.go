package olares

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// GroupVersion is that of Olares' ApplicationManager.
var GroupVersion = schema.GroupVersion{Group: "app.bytetrade.io", Version: "v1alpha1"}

// Resource is the ApplicationManager resource.
var Resource = GroupVersion.WithResource("applicationmanagers")

// AddToScheme registers ApplicationManager.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ApplicationManager{}, &ApplicationManagerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// ApplicationManager is the part of Olares' kind that the operator reads. It must only ever be patched.
type ApplicationManager struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		AppName      string `json:"appName"`
		AppNamespace string `json:"appNamespace"`
		AppOwner     string `json:"appOwner"`
		RawAppName   string `json:"rawAppName"`
		Config       Config `json:"config"`
	} `json:"spec"`
	Status struct {
		State        string `json:"state"`
		OpGeneration int64  `json:"opGeneration"`
	} `json:"status"`
}

// Config is all that is kept of a manager's configuration, which is large and can hold passwords.
type Config struct {
	Title string `json:"-"`
}

// UnmarshalJSON reads the title from a JSON document in a string. A document that does not decode has none.
func (c *Config) UnmarshalJSON(data []byte) error {
	var document string
	var config struct{ Title string }
	if json.Unmarshal(data, &document) == nil && json.Unmarshal([]byte(document), &config) == nil {
		c.Title = config.Title
	}
	return nil
}

// DeepCopyObject implements runtime.Object.
func (m *ApplicationManager) DeepCopyObject() runtime.Object {
	out := *m
	m.DeepCopyInto(&out.ObjectMeta)
	return &out
}

// ApplicationManagerList is a list of ApplicationManagers.
type ApplicationManagerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []ApplicationManager `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *ApplicationManagerList) DeepCopyObject() runtime.Object {
	out := &ApplicationManagerList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: slices.Clone(l.Items)}
	for i := range l.Items {
		l.Items[i].DeepCopyInto(&out.Items[i].ObjectMeta)
	}
	return out
}

// Slim is the cache's transform for managers. It drops the annotations of others, one of which is a credential.
func Slim(item any) (any, error) {
	if m, ok := item.(*ApplicationManager); ok {
		m.ManagedFields, m.Labels = nil, nil
		maps.DeleteFunc(m.Annotations, func(key, _ string) bool { return !strings.HasPrefix(key, "quintet.dev/") })
	}
	return item, nil
}

// ManagerName is the name that Olares gives the manager of env's app.
func ManagerName(env *v1alpha1.AppEnv) string {
	prefix := env.Namespace
	for _, shared := range []string{"user-space", "user-system"} {
		if strings.HasPrefix(env.Namespace, shared) {
			prefix = shared + "-" + env.AppOwner
		}
	}
	return prefix + "-" + env.AppName
}

// acceptsApply leaves out stopped: Olares would accept the request, and start the app to serve it.
func acceptsApply(state string) bool {
	return state == "running" || state == "resumeFailed" || state == stateApplyFailed
}

func healthOf(state string) health.State {
	switch {
	case state == "running":
		return health.Healthy
	case slices.Contains([]string{"stopping", "stopped", "uninstalling", "uninstalled"}, state):
		return health.Idle
	case state == "failed" || strings.HasSuffix(state, "Failed") || strings.HasSuffix(state, "Canceled"):
		return health.Failed
	default:
		return health.Progressing
	}
}
