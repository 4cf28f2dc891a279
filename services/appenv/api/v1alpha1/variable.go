package v1alpha1

import "cmp"

// Variable is a named value and the rules that the value must meet.
type Variable struct {
	// EnvName is the variable's name. References match it exactly, letter case included.
	EnvName string `json:"envName"`
	// Value is the chosen value.
	// +optional
	Value string `json:"value,omitempty"`
	// Default stands in when the value is empty.
	// +optional
	Default string `json:"default,omitempty"`
	// Type is checked when it is int, bool, url, ip, domain, email or quantity. Any other type accepts every value.
	// +optional
	Type string `json:"type,omitempty"`
	// Required, on a reference, holds the app's values back for as long as the source is missing.
	// +optional
	Required bool `json:"required,omitempty"`
	// Editable tells Olares' settings page whether to offer an edit. The operator does not read it.
	// +optional
	Editable bool `json:"editable,omitempty"`
	// Title is a label for people.
	// +optional
	Title string `json:"title,omitempty"`
	// Description is help text for people.
	// +optional
	Description string `json:"description,omitempty"`
	// Options lists the permitted values.
	// +optional
	Options []Option `json:"options,omitempty"`
	// RemoteOptions is the address of further permitted values. The operator never fetches it, and so does not
	// check the options of a variable that sets it.
	// +optional
	// +kubebuilder:validation:Pattern=`^https?://`
	RemoteOptions string `json:"remoteOptions,omitempty"`
	// Regex must match somewhere in the value. Look-ahead is supported.
	// +optional
	Regex string `json:"regex,omitempty"`
	// MultiSelect makes the value a list, of which each entry is checked by itself.
	// +optional
	MultiSelect bool `json:"multiSelect,omitempty"`
	// Splitter separates the entries of such a list. It is a comma when empty.
	// +optional
	Splitter string `json:"splitter,omitempty"`
}

// Option is one permitted value.
type Option struct {
	// Title is a label for people.
	Title string `json:"title"`
	// Value is what the variable may be set to.
	Value string `json:"value"`
}

// Effective returns the value, or the default when the value is empty.
func (v *Variable) Effective() string {
	return cmp.Or(v.Value, v.Default)
}
