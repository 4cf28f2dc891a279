package plan

import (
	"bytes"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/configfile"
)

const (
	// ImageKey and the keys of a Secret of credentials are those of a revision's data, which is a stored format.
	ImageKey          = "image"
	authNamespacesKey = "authNamespaces"

	// restartOwedAnnotation is on a config Secret whose broker settings a staged move has changed. While the
	// Deployment still has that config digest, the move is only half made.
	restartOwedAnnotation = "quintet.dev/restart-owed-by"
)

// RevisionOf returns everything shared that restarts a Package's Functions: its image, and the operator's broker
// settings. It is nil if the Package has no image.
func RevisionOf(pkg *v1alpha1.Package, settings Settings) history.Data {
	if pkg.Image() == "" {
		return nil
	}
	return history.Data{
		ImageKey:               []byte(pkg.Image()),
		v1alpha1.ServiceURLKey: []byte(settings.Pulsar.ServiceURL),
		v1alpha1.AuthPluginKey: []byte(settings.Pulsar.AuthPlugin),
		v1alpha1.AuthParamsKey: []byte(settings.Pulsar.AuthParams),
		authNamespacesKey:      []byte(strings.Join(settings.AuthNamespaces, " ")),
	}
}

// At returns the input as if the Package and the settings were those of the revision.
func (in Input) At(revision history.Data) Input {
	if image := string(revision[ImageKey]); image != in.Package.Image() {
		pkg := *in.Package
		pkg.Spec.FunctionType.Cloud = &v1alpha1.CloudType{Image: image}
		in.Package = &pkg
	}
	in.Settings.Pulsar = Pulsar{
		string(revision[v1alpha1.ServiceURLKey]), string(revision[v1alpha1.AuthPluginKey]), string(revision[v1alpha1.AuthParamsKey]),
	}
	in.Settings.AuthNamespaces = strings.Fields(string(revision[authNamespacesKey]))
	return in
}

// Behind reports whether the Function runs another revision than the input's, and so must wait for its turn.
func Behind(in Input) bool {
	held := HeldImage(in.Function, in.Deployment)
	return held != "" && (held != in.Package.Image() || brokerBehind(in))
}

func brokerBehind(in Input) bool {
	wanted, problem := pulsarFor(in)
	switch {
	case problem != nil || in.Secret == nil || !metav1.IsControlledBy(in.Secret, in.Function):
		return false
	case in.Secret.Annotations[restartOwedAnnotation] != "" && in.Secret.Annotations[restartOwedAnnotation] == runningDigest(in):
		return true
	case hasBroker(in, wanted):
		return false
	case in.Function.Spec.PulsarSecretRef == nil:
		return true
	}
	// A change of the Function's own credentials is its own edit, which waits for nobody.
	held, _ := pulsarFor(withHeldBroker(in))
	return held != wanted
}

func hasBroker(in Input, pulsar Pulsar) bool {
	block, _ := configfile.Encode(map[string]any{"pulsar": pulsar.fields()}) // it holds only strings
	file := in.Secret.Data[v1alpha1.ConfigKey]
	return bytes.HasPrefix(file, block) || bytes.Contains(file, append([]byte{'\n'}, block...))
}

// withHeldBroker returns the input with the broker settings that are in the Function's config file, if it has any.
func withHeldBroker(in Input) Input {
	if file, ok := storedConfig(in); ok {
		in.Settings.Pulsar, in.Settings.AuthNamespaces = file.Pulsar, Namespaces{"*"}
	}
	return in
}

func runningDigest(in Input) string {
	if in.Deployment == nil {
		return ""
	}
	return in.Deployment.Spec.Template.Annotations[v1alpha1.ConfigDigestAnnotation]
}
