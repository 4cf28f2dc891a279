package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// Withheld reports whether the source is a password for the whole cluster that does not say who may have it.
func (s *Source) Withheld() bool {
	_, limited := s.Object.GetAnnotations()[v1alpha1.ShareWithAnnotation]
	return !limited && s.Key.Kind == SystemEnv && strings.EqualFold(s.Type, "password")
}

// Audience returns the namespaces besides its own that may use the source, or nil if all may. With a malformed
// annotation none may. An empty one is malformed, though Kubernetes would read it as all.
func (s *Source) Audience() (labels.Selector, error) {
	text, limited := s.Object.GetAnnotations()[v1alpha1.ShareWithAnnotation]
	switch {
	case !limited && s.Key.HoldsData():
		return labels.Nothing(), nil
	case s.Withheld():
		warning := finding.At("type", "a password goes to no app until the annotation %s selects its namespace", v1alpha1.ShareWithAnnotation)
		warning.Warning = true
		return labels.Nothing(), finding.Join(warning)
	case !limited || s.Key.Kind == UserEnv:
		return nil, nil
	}
	selector, err := labels.Parse(text)
	if err != nil || strings.TrimSpace(text) == "" {
		return labels.Nothing(), finding.Join(finding.At(finding.Annotation(v1alpha1.ShareWithAnnotation),
			"annotation %s is %.80q, and so shares with nobody: use a label selector such as team=shop", v1alpha1.ShareWithAnnotation, text))
	}
	return selector, nil
}
