package controller

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A state is the result of the last pass over an Application. It is a metric's label.
type state string

const (
	unselected state = ""
	upToDate   state = "managed"
	pending    state = "pending"
	waiting    state = "waiting"
	held       state = "held"
	refused    state = "refused"
	skipped    state = "skipped"
	reverted   state = "reverted"
	failed     state = "failed"
)

var states = []state{upToDate, pending, waiting, held, refused, skipped, reverted, failed}

// An outcome is how one pass over an Application ended.
type outcome struct {
	state state
	// message is logged once. With a reason it is also a warning Event.
	reason, message string
	// cause is only logged, since it may differ on each try.
	cause error
	// retry asks for another pass soon, and retryAfter for one at a set time.
	retry      bool
	retryAfter time.Duration
}

func completed(d decision) outcome {
	switch {
	case d.held != "":
		return outcome{state: held, reason: "RemovalHeld", message: d.held, retryAfter: reviewLifetime}
	case !d.selected:
		return outcome{}
	case d.waiting != nil:
		return awaiting(d.waiting)
	}
	if warnings := ofSeverity(d.diagnostics, rules.Warning); len(warnings) > 0 {
		return outcome{state: upToDate, reason: "RulesWarning", message: warnings.Error()}
	}
	return outcome{state: upToDate}
}

// awaiting is the outcome for an Application whose desired objects cannot be read.
func awaiting(err error) outcome {
	const unchanged = "; the entries stay as they are"
	switch {
	case errors.Is(err, live.ErrNotCompared):
		return outcome{state: waiting, message: "Argo CD has no good comparison" + unchanged, retryAfter: time.Minute}
	case errors.Is(err, errNotServed):
		const advice = "; add it to application.namespaces in argocd-cmd-params-cm, or name the controller's namespaces with -n"
		return outcome{state: waiting, reason: "NamespaceNotServed", message: err.Error() + advice}
	case errors.Is(err, argoapp.ErrEmpty):
		return outcome{state: waiting, message: "the source holds no objects" + unchanged}
	}
	const message = "cannot read the desired objects from the Argo CD API"
	return outcome{state: waiting, reason: "ArgoCDUnavailable", message: message + unchanged, cause: err, retry: true}
}

func refusal(err error) outcome {
	found, ok := errors.AsType[rules.Diagnostics](err)
	if !ok {
		return outcome{state: refused, reason: "UnreadableRecord", message: err.Error()}
	}
	message := "left as it is"
	if slices.ContainsFunc(found, func(d rules.Diagnostic) bool { return d.Check == check.NeedsManifests }) {
		message += ", until --server and a token let the controller read its manifests from the Argo CD API"
	}
	return outcome{state: refused, reason: "RulesRefused", message: message + ": " + ofSeverity(found, rules.Error).Error()}
}

func ofSeverity(diagnostics rules.Diagnostics, severity rules.Severity) rules.Diagnostics {
	return slices.DeleteFunc(slices.Clone(diagnostics), func(d rules.Diagnostic) bool { return d.Severity != severity })
}

// describe says what a change does, and never leaves Respect out.
func describe(d decision) string {
	parts := []string{describeChange(d.change)}
	if names := managed.RuleNames(d.change.Gained); len(names) > 0 {
		parts = append(parts, "added for the rules: "+strings.Join(names, ", "))
	}
	if names := managed.RuleNames(d.change.Lost); len(names) > 0 {
		parts = append(parts, "removed for the rules: "+strings.Join(names, ", "))
	}
	for _, note := range d.diagnostics {
		if note.Check == check.SyncOverwrites {
			parts = append(parts, note.Message)
		}
	}
	return strings.Join(parts, "; ")
}

func describeChange(change managed.Change) string {
	text := fmt.Sprintf("ignoreDifferences: %d added, %d removed, %d managed", change.Added, change.Removed, change.Entries)
	switch {
	case change.Restores:
		text += "; " + managed.Annotation + " restored"
	case change.Respect && !change.HadRespect:
		text += "; " + ignoredifferences.Respect + " added"
	case !change.Respect && change.HadRespect:
		text += "; " + ignoredifferences.Respect + " removed"
	}
	return text
}
