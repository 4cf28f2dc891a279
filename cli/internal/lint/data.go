package lint

import (
	"github.com/quintet-dev/quintet/pkg/rollout"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// checkData is checkSchema for a Secret or ConfigMap. The decoder's own error could quote a value.
func (c *checker) checkData() {
	typed, err := Typed(c.Kind, c.Object.Object)
	switch {
	case err != nil:
		c.fail("", "every value and annotation of a %s must be text: quote numbers and booleans, and use base64 where Kubernetes wants it",
			c.Kind.Kind)
	case typed.GetName() == "":
		c.fail("metadata", "metadata.name is required")
	default:
		c.typed = typed
		if typed.GetLabels()[rollout.StagedLabel]+typed.GetLabels()[appenv.SourceLabel] == "" {
			c.warn("metadata", `its quintet.dev/ settings have no effect without the label %s: "true", or %s for AppEnvs`,
				rollout.StagedLabel, appenv.SourceLabel)
		}
	}
}
