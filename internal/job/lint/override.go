package lint

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// An override is the lists that argocd-cm holds for one kind, under a split key or in resource.customizations.
type override struct {
	*entry
	slot
	legacy bool
	// key names the kind, and stands in outer.
	key   *yaml.Node
	outer source
	// sharesKey says that the key also holds something else, such as a health check.
	sharesKey bool
	// faults are those of the key, and meant is the name that it should have instead.
	faults   []fault
	meant    string
	doubtful bool
}

// A slot is where Argo CD files an override. Its name is GROUP/KIND, or KIND.
type slot struct{ customization, name string }

const allKinds = "*/*"

func (s source) splitOverride(field yamlfile.Field, customization, suffix string) override {
	o := override{slot: slot{customization, strings.Replace(suffix, "_", "/", 1)}, key: field.Key, outer: s}
	if suffix == "all" {
		o.name = allKinds
	}
	o.meant = o.name
	if strings.Contains(suffix, "/") {
		o.faults = []fault{{check.InvalidKey, "Kubernetes allows no slash in a key, and rejects the ConfigMap"}}
	}
	return o.read(field)
}

func (s source) legacyOverride(key *yaml.Node, field yamlfile.Field, customization string) override {
	o := override{slot: slot{customization, key.Value}, legacy: true, key: key, outer: s, meant: key.Value}
	switch {
	case isTemplated(o.name):
	case o.name == "all":
		o.faults, o.meant = []fault{{check.InvalidKey, `only a split key reads "all" as every kind`}}, allKinds
	case strings.Count(o.name, "_") == 1 && !strings.Contains(o.name, "/"):
		o.faults, o.meant = []fault{{check.InvalidKey, "here a slash, not an underscore, separates the group from the kind"}}, strings.Replace(o.name, "_", "/", 1)
	}
	return o.read(field)
}

// dottedKind finds GROUP.KIND, as kubectl never writes it but people do.
var dottedKind = regexp.MustCompile(`^([a-z0-9.-]+)\.([A-Z][A-Za-z0-9]*)$`)

func (o override) read(field yamlfile.Field) override {
	if match := dottedKind.FindStringSubmatch(o.meant); match != nil {
		o.faults, o.meant = append(o.faults, fault{check.InvalidKey, "a dot does not separate the group from the kind"}), match[1]+"/"+match[2]
	}
	var written schema.GroupKind
	if slash := strings.LastIndex(o.meant, "/"); slash >= 0 {
		written.Group, written.Kind = o.meant[:slash], o.meant[slash+1:]
	} else {
		written.Kind = o.meant
	}
	n := judgeKind(written)
	if written.Kind == "" {
		n.kind, n.doubtful = &fault{check.MissingKind, "the key names no kind; add one after the group"}, true
	}
	for _, found := range []*fault{n.group, n.kind} {
		if found != nil {
			o.faults = append(o.faults, *found)
		}
	}
	if n.meant != written {
		o.meant = n.meant.Group + "/" + n.meant.Kind
	}

	inner, root := o.outer.embedded(field)
	o.entry = &entry{source: inner, scope: match.Scope{Group: n.meant.Group, Kind: n.meant.Kind}}
	o.doubtful, o.unclear = n.doubtful, n.doubtful || root == nil
	// An empty value is no fault here: it is how a chart's or Argo CD's own default is switched off.
	o.lists(o.fields(root, listFields, true))
	if len(o.faults) == 0 && len(o.managers) > 0 && o.customization == entriesField && !isTemplated(o.name) {
		o.checkManagers()
	}
	return o
}

// checkManagers follows Argo CD, which looks for managers under exactly GROUP/KIND and */*.
func (o *override) checkManagers() {
	switch {
	case o.name == allKinds:
	case isGlob(o.name):
		o.blame(o.managers[0], fault{check.DeadManagers, "Argo CD finds managers under one exact kind or under */*, never under another glob; move them there"}, nil)
	case !strings.Contains(o.name, "/"):
		o.faults, o.meant = []fault{{check.DeadManagers, "Argo CD finds a core kind's managers only under a key with the empty group"}}, "/"+o.name
	}
}

// keyFor spells a slot's name in the override's own style.
func (o override) keyFor(name string) string {
	switch {
	case o.legacy:
		return name
	case name == allKinds:
		name = "all"
	}
	return stored.LegacyKey + "." + o.customization + "." + strings.Replace(name, "/", "_", 1)
}

// judgeOverrides reports what depends on argocd-cm's other keys.
func (s source) judgeOverrides(overrides []override) {
	split, claims := map[slot]override{}, map[slot]int{}
	for _, o := range overrides {
		if !o.legacy {
			split[o.slot] = o
		}
		if claims[o.slot]++; o.meant != o.name {
			claims[slot{o.customization, o.meant}]++
		}
	}
	for _, o := range overrides {
		// Renaming a key must not make it replace another entry, nor stop it from doing so.
		o.blameKey(claims[o.slot] == 1 && claims[slot{o.customization, o.meant}] == 1 && !o.sharesKey)
		if winner, ok := split[o.slot]; ok && o.legacy {
			o.checkCarriedOver(winner)
		}
		if o.customization == entriesField {
			s.overrides = append(s.overrides, o.entry)
		} else {
			o.finish(noWarnings)
		}
	}
}

func (o override) blameKey(mayRename bool) {
	if len(o.faults) == 0 {
		return
	}
	found, key := o.faults[0], o.keyFor(o.meant)
	var edit *gitops.Edit
	if key != o.key.Value {
		found.message += advice(key, o.doubtful)
		if mayRename {
			edit = o.outer.replace(o.key, key)
		}
	}
	o.repairs = append(o.repairs, repair{o.outer, o.key, found, edit})
}

func (o override) checkCarriedOver(winner override) {
	kept := map[string]bool{}
	for _, node := range winner.items() {
		kept[node.Value] = true
	}
	if i := slices.IndexFunc(o.items(), func(node *yaml.Node) bool { return !kept[node.Value] && !isTemplated(node.Value) }); i >= 0 {
		lost := o.items()[i]
		o.reportf(lost, check.ReplacedEntry, "the key %s replaces this whole entry, so %q has no effect; move it under that key", winner.key.Value, lost.Value)
	}
}

func (e *entry) items() []*yaml.Node {
	items := slices.Clone(e.managers)
	for _, ig := range e.ignores {
		items = append(items, ig.node)
	}
	return items
}
