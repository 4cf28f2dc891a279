package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const maxHelmName = 53

var notDNS = regexp.MustCompile(`[^a-z0-9-]`)

func hash(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:digits]
}

// dnsName makes a DNS label as Orkestra does, so that its releases keep their names.
func dnsName(text string) string {
	name := strings.TrimLeft(notDNS.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if name == "" {
		return hash(text, validation.DNS1123LabelMaxLength)
	}
	return strings.TrimRight(name[:min(len(name), validation.DNS1123LabelMaxLength)], "-")
}

func subchartName(app, subchart string) string {
	return dnsName(hash(app, 10) + "-" + subchart)
}

// helmName shortens a name as Flux does.
func helmName(name string) string {
	if len(name) <= maxHelmName {
		return name
	}
	return name[:40] + "-" + hash(name, 12)
}

// uniqueName is a DNS label that starts readably and differs whenever identity does.
func uniqueName(readable, identity string) string {
	name := dnsName(readable)
	return strings.TrimRight(name[:min(len(name), 40)], "-") + "-" + hash(identity, 12)
}

// LabelValue returns text if a label can hold it, and otherwise a stand-in.
func LabelValue(text string) string {
	if len(validation.IsValidLabelValue(text)) == 0 {
		return text
	}
	return uniqueName(text, text)
}

// RecordName is the name of the Secret that holds a group's record.
func RecordName(group string) string {
	return "appgroup-" + uniqueName(group, group)
}

// listed joins names for a message that must stay short.
func listed(names []string, separator string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(names[:most], separator), separator, len(names)-most)
}
