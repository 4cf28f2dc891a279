package plan

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/configfile"
)

// digestKeyName is where the config Secret keeps the key of the digest. Without
// a key, whoever can view pods could test guesses at the credentials.
const digestKeyName = "digest-key"

// runtimeConfig is the file that the runtime reads.
type runtimeConfig struct {
	File []byte
	// Digest covers the parts of File that the runtime acts on.
	Digest string
}

// renderConfig builds the Function's file. Absent values are left out, since a null is fatal to the runtime.
func renderConfig(fn *v1alpha1.Function, pulsar Pulsar, digestKey []byte) (runtimeConfig, error) {
	spec := &fn.Spec
	document := map[string]any{
		"pulsar":           pulsar.fields(),
		"subscriptionName": fn.Subscription(),
	}
	setText := func(key, text string) {
		if text != "" {
			document[key] = text
		}
	}
	setText("module", spec.Module)
	var sources []any
	for _, source := range spec.Sources {
		if source.Pulsar != nil {
			sources = append(sources, endpoint(source.Pulsar))
		}
	}
	if sources != nil {
		document["sources"] = sources
	}
	for key, single := range map[string]*v1alpha1.Endpoint{"requestSource": spec.RequestSource, "sink": spec.Sink} {
		if single != nil && single.Pulsar != nil {
			document[key] = endpoint(single.Pulsar)
		}
	}
	if len(spec.Config) > 0 {
		values := make(map[string]any, len(spec.Config))
		for key, value := range spec.Config {
			var err error
			if values[key], err = configfile.Parse(value.Raw); err != nil {
				return runtimeConfig{}, fmt.Errorf("key %q: %w", key, err)
			}
		}
		document["config"] = values
	}

	mac := hmac.New(sha256.New, digestKey)
	if err := json.NewEncoder(mac).Encode(document); err != nil {
		return runtimeConfig{}, err
	}
	setText("displayName", spec.DisplayName)
	setText("description", spec.Description)
	setText("package", packageLabel(fn))
	file, err := configfile.Encode(document)
	return runtimeConfig{File: file, Digest: hex.EncodeToString(mac.Sum(nil)[:16])}, err
}

func endpoint(pulsar *v1alpha1.PulsarEndpoint) map[string]any {
	return map[string]any{"pulsar": map[string]any{"topic": pulsar.Topic}}
}

// configFile is the part of a stored file that decisions rest on.
type configFile struct {
	Pulsar           Pulsar              `json:"pulsar"`
	SubscriptionName string              `json:"subscriptionName"`
	Sources          []v1alpha1.Endpoint `json:"sources"`
	RequestSource    *v1alpha1.Endpoint  `json:"requestSource"`
}

// storedConfig reads the file that the Function's pods mount. It is false if there is none, or it is damaged.
func storedConfig(in Input) (file configFile, ok bool) {
	if in.Secret == nil || !metav1.IsControlledBy(in.Secret, in.Function) {
		return file, false
	}
	err := yaml.Unmarshal(in.Secret.Data[v1alpha1.ConfigKey], &file)
	return file, err == nil && file.Pulsar.ServiceURL != ""
}

// Digest returns the config digest that the pods get, or empty if the Function has no config.
func Digest(in Input) string {
	digest, _, _ := planSecret(in)
	return digest
}

// planSecret returns the config's digest, and the Secret to write unless it is right as it is.
func planSecret(in Input) (digest string, write *corev1.Secret, problem *status.Outcome) {
	fn := in.Function
	pulsar, problem := pulsarFor(in)
	if problem != nil {
		return "", nil, problem
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: SecretName(fn), Namespace: fn.Namespace, OwnerReferences: ownedBy(fn)}}
	if in.Secret != nil {
		secret = in.Secret.DeepCopy()
	}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, v1alpha1.FunctionLabel, functionLabel(fn))
	metav1.SetMetaDataLabel(&secret.ObjectMeta, v1alpha1.SecretLabel, v1alpha1.SecretLabelConfig)
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	if len(secret.Data[digestKeyName]) == 0 {
		secret.Data[digestKeyName] = in.FreshKey
	}

	config, err := renderConfig(fn, pulsar, secret.Data[digestKeyName])
	if err != nil {
		return "", nil, stall(v1alpha1.ReasonInvalidSpec, "spec.config cannot be written to the config file: %v", err)
	}
	if size := len(config.File) + len(secret.Data[digestKeyName]); size > corev1.MaxSecretSize {
		return "", nil, stall(v1alpha1.ReasonConfigTooLarge,
			"The config file needs %d KiB and a Secret holds %d KiB: shrink spec.config, and mount large data with spec.patches",
			(size+1023)>>10, corev1.MaxSecretSize>>10)
	}
	secret.Data[v1alpha1.ConfigKey] = config.File
	if in.Secret != nil && !hasBroker(in, pulsar) {
		// A crash before the Deployment's write must not let the restart come later without a slot.
		delete(secret.Annotations, restartOwedAnnotation)
		if running := runningDigest(in); !in.Mark.IsZero() && running != config.Digest {
			metav1.SetMetaDataAnnotation(&secret.ObjectMeta, restartOwedAnnotation, running)
		}
	}
	if in.Secret != nil && equality.Semantic.DeepEqual(secret.Labels, in.Secret.Labels) &&
		string(config.File) == string(in.Secret.Data[v1alpha1.ConfigKey]) && len(in.Secret.Data[digestKeyName]) > 0 {
		return config.Digest, nil, nil
	}
	return config.Digest, secret, nil
}
