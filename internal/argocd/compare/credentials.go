package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

var (
	// credentialKeys hold, or lead to, values of which even a short one may be a password.
	credentialKeys = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|auth|key$|pin$|^env|^(string|binary)?data$|^args$|^command$`)
	// descriptiveKeys hold a name, or one of a few words.
	descriptiveKeys = regexp.MustCompile(
		`^(name|namespace|kind|type|image|protocol|apiVersion|apiGroups?|group|resources|verbs|operator|effect|serviceAccountName)$` +
			`|Policy$`)
	// amounts are small numbers, quantities, durations and switches.
	amounts = regexp.MustCompile(`^(true|false|-?\d{1,5}(\.\d{1,3})?([numkMGTP%]|[KMGTP]i)?|(\d{1,4}(h|m|s|ms))+)$`)
)

// ForGit returns the change with a mask for each value that could be a credential, and with its Field in the same way.
// A file that is committed must hold none: any object can carry one, and a plugin can put one into the desired side.
func (c Change) ForGit(kind schema.GroupKind) Change {
	if !c.Reordered || !kube.IsBuiltin(kind) {
		c.Desired, c.Live = withoutCredentials(c.Steps, c.Desired, desiredMask), withoutCredentials(c.Steps, c.Live, liveMask)
	}
	c.Steps = slices.Clone(c.Steps)
	for i, step := range c.Steps {
		if step.Kind != fieldpath.Items {
			continue
		}
		value, _ := step.Where[0].Values[0].Literal()
		if inGit := i < len(c.Steps)-1 || c.Desired != nil; !IsItemName(kind, step.Where[0].Field[0], value, inGit) {
			c.Steps[i] = fieldpath.Step{Kind: fieldpath.Every}
		}
	}
	c.Field = c.Steps.String()
	return c
}

// credentialHints are words, and a login in a URL, that suggest a credential in an object that is no Secret.
var credentialHints = regexp.MustCompile(
	`(?i)pass|pwd|secret|token|credential|auth|(api|access|private).?key|[\w.-]key\b|bearer|://[^/\s]*@`)

// ForSharing is ForGit for a report that people read and pass on, so it masks only where something suggests a credential.
// A Secret's values are masked already.
func (c Change) ForSharing(p Pair) Change {
	around := []any{c.Field, c.Desired, c.Live}
	// An argument is named by the one before it.
	if i := slices.IndexFunc(c.Steps, func(s fieldpath.Step) bool { return s.Key == "args" || s.Key == "command" }); i >= 0 {
		for _, content := range []map[string]any{p.Desired.Object, p.Live.Object} {
			for _, arguments := range c.Steps[:i+1].Find(content) {
				around = append(around, arguments)
			}
		}
	}
	if isSecret(p.GroupKind) || !credentialHints.Match(kube.JSON(around)) {
		return c
	}
	c = c.ForGit(p.GroupKind)
	c.Cures = slices.DeleteFunc(slices.Clone(c.Cures), func(cure Cure) bool { return cure.Kind == EditCure })
	return c
}

var (
	itemNameFields = regexp.MustCompile(`^(name|namespace|type|kind|host|hostname|port|protocol)$|Name$`)
	itemNames      = regexp.MustCompile(`^[\w.*-]+$`)
	qualifiedNames = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+/[\w.-]+$`)
)

// IsItemName reports whether a field of a list item, with this value, says which item it is and cannot be a credential.
// More is trusted in an item that Git has too.
func IsItemName(kind schema.GroupKind, field, value string, inGit bool) bool {
	if inGit && !hasLogin(value) && (field == "key" || !credentialKeys.MatchString(field)) {
		return true
	}
	if kube.IsBuiltin(kind) && slices.Contains([]string{"name", "key", "mountPath", "devicePath", "containerPort", "ip", "uid"}, field) {
		return true
	}
	return itemNameFields.MatchString(field) && itemNames.MatchString(value) || qualifiedNames.MatchString(value)
}

func withoutCredentials(path fieldpath.Path, value any, mask string) any {
	switch value := value.(type) {
	case nil, bool, json.RawMessage:
		return value
	case map[string]any:
		shown := make(map[string]any, len(value))
		for key, child := range value {
			shown[key] = withoutCredentials(path.Append(fieldpath.Of(key)...), child, mask)
		}
		return shown
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = withoutCredentials(path, item, mask)
		}
		return shown
	}
	text, key := fmt.Sprint(value), ""
	for _, step := range path {
		if key = cmp.Or(step.Key, key); text != "" && text != "0" && credentialKeys.MatchString(key) {
			return mask
		}
	}
	if _, isText := value.(string); text == "" || amounts.MatchString(text) || isText && descriptiveKeys.MatchString(key) &&
		!hasLogin(text) {
		return value
	}
	return mask
}

// hasLogin reports whether a name is after all a URL, or has a user and password before a host. An image may have a digest.
func hasLogin(text string) bool {
	return strings.Contains(text, "://") || strings.Contains(strings.Replace(text, "@sha256:", "", 1), "@")
}
