package notify

import (
	"fmt"
	"path"
	"strings"
	"time"
)

// Event is what happened to a rollout.
type Event string

// The events.
const (
	Halted           Event = "Halted"
	RolledBack       Event = "RolledBack"
	AwaitingApproval Event = "AwaitingApproval"
	Completed        Event = "Completed"
	// Failed is for a rollout that broke targets, and was neither stopped nor taken back.
	Failed Event = "Failed"
)

var verbs = map[Event]string{
	Halted: "has halted", RolledBack: "was rolled back", AwaitingApproval: "awaits approval", Completed: "is complete", Failed: "has failed",
}

// maxQuoted keeps a message within one post of a chat.
const maxQuoted = 1000

// Message is the JSON that is posted, less its field "text". It must hold no secret value.
type Message struct {
	Event Event     `json:"event"`
	Time  time.Time `json:"time"`
	// Kind, Namespace and Name are those of the source or the group.
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Revision  int    `json:"revision,omitempty"`
	// Title is the revision's image or chart, if it has one.
	Title        string `json:"title,omitempty"`
	RolledBackTo int    `json:"rolledBackTo,omitempty"`
	// Wave is the one that awaits approval.
	Wave *int `json:"wave,omitempty"`
	// FailedTargets are the first that failed. Cause says why, and names them too.
	FailedTargets []string `json:"failedTargets,omitempty"`
	Cause         string   `json:"cause,omitempty"`
}

// Text is the message as a sentence for a chat.
func (m Message) Text() string {
	text := "The rollout of " + m.Kind + " " + quote(path.Join(m.Namespace, m.Name))
	if m.Revision != 0 {
		text += fmt.Sprint(" at revision ", m.Revision)
	}
	if m.Title != "" {
		text += " (" + quote(m.Title) + ")"
	}
	text += " " + verbs[m.Event]
	if m.RolledBackTo != 0 {
		text += fmt.Sprint(" to revision ", m.RolledBackTo)
	}
	if m.Wave != nil {
		text += fmt.Sprint(" of wave ", *m.Wave)
	}
	if m.Cause != "" {
		text += ": " + quote(m.Cause)
	}
	return text + "."
}

// Slack and Mattermost read <!channel> and <url|label> even inside code, and share no escape for the brackets.
// The zero-width space is for a receiver that looks for @channel without parsing Markdown.
var defuse = strings.NewReplacer("`", "'", "<", "‹", ">", "›", "@", "@\u200b")

// quote puts users' text on one line in a code span that it cannot close, where Markdown has no effect.
func quote(text string) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > maxQuoted {
		line = append(line[:maxQuoted], '…')
	}
	return "`" + defuse.Replace(string(line)) + "`"
}
