// Package finding is how every operator's lint says what is wrong, and in which field.
package finding

import (
	"errors"
	"fmt"
	"strings"
)

// Finding is one fault, or one warning. It is an error too, so that a check can return it as one.
type Finding struct {
	// Path is the field, as in spec.applications[1].name or metadata.annotations.quintet.dev/soak.
	Path    string `json:"path"`
	Message string `json:"message"`
	// Warning means that it stops nothing.
	Warning bool `json:"warning,omitempty"`
}

func (f Finding) Error() string { return f.Message }

// At returns a fault in the field at path.
func At(path, format string, args ...any) Finding {
	return Finding{Path: path, Message: fmt.Sprintf(format, args...)}
}

// Annotation is the path of an annotation.
func Annotation(key string) string { return "metadata.annotations." + key }

// Label is the path of a label.
func Label(key string) string { return "metadata.labels." + key }

// Join returns one error that says all the findings on one line, or nil if there are none.
func Join(findings ...Finding) error {
	if len(findings) == 0 {
		return nil
	}
	return joined(findings)
}

type joined []Finding

func (j joined) Error() string {
	messages := make([]string, len(j))
	for i, finding := range j {
		messages[i] = finding.Message
	}
	return strings.Join(messages, "; ")
}

// In returns the findings that the errors hold. Any other error becomes one without a path.
func In(errs ...error) []Finding {
	var findings []Finding
	for _, err := range errs {
		if several, ok := errors.AsType[joined](err); ok {
			findings = append(findings, several...)
		} else if err != nil {
			one, _ := errors.AsType[Finding](err)
			one.Message = err.Error()
			findings = append(findings, one)
		}
	}
	return findings
}
