package compare

import (
	"encoding/json"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Cause is why a field differs.
type Cause string

// The causes.
const (
	// Default, Dropped and Respelt are the API server's doing: it adds a value, leaves one out, or writes one in its own way.
	Default Cause = "default"
	Dropped Cause = "dropped"
	Respelt Cause = "respelt"
	// Random is a value that a chart makes up with each render.
	Random     Cause = "random"
	Controller Cause = "controller"
	// Manual is a change that a person has made in the cluster, and Pending one in Git that a sync would apply.
	Manual  Cause = "manual"
	Pending Cause = "pending"
)

// A Cure is a way to end a change for good. It has the fields of its Kind.
type Cure struct {
	Kind CureKind `json:"kind"`
	// Patch is for the desired object.
	Patch    kube.Patch       `json:"patch,omitempty"`
	Strategy argoapp.Strategy `json:"strategy,omitempty"`
	// Rule is the narrowest one. Preset names a preset that hides the change too.
	Rule   *Rule  `json:"rule,omitempty"`
	Preset string `json:"preset,omitempty"`
}

// A CureKind says what a Cure changes.
type CureKind string

// The kinds of cure, best first.
const (
	EditCure     CureKind = "edit"
	StrategyCure CureKind = "strategy"
	RuleCure     CureKind = "rule"
)

// A Rule has, in JSON, the keys that it has in a rules file.
type Rule struct{ rules.Rule }

// MarshalJSON implements json.Marshaler.
func (r Rule) MarshalJSON() ([]byte, error) {
	text, err := rulesfile.FormatRules([]rules.Rule{r.Rule})
	if err != nil {
		return nil, err
	}
	var list []map[string]any
	if err := yaml.Unmarshal(text, &list); err != nil {
		return nil, err
	}
	return json.Marshal(list[0])
}
