package normalizers

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// emit adds the removals for all that a rule names at a target.
func (c *compiler) emit(at target) {
	if at.hasManifests {
		c.checkFrozenObject(at)
	}
	general := c.paths(at)
	for _, path := range general {
		c.emitPath(at, path)
	}
	c.emitCustomTemplate(at)
	// Some kinds read a path in their own way, or hold more that the rule names.
	for _, special := range at.specialKinds() {
		for _, path := range c.paths(special) {
			if !slices.ContainsFunc(general, func(other fieldpath.Path) bool { return sameFields(path, other) }) {
				c.emitPath(special, path)
			}
		}
	}
	for _, expression := range at.rule.JQ {
		c.emitJQ(at, expression)
	}
	c.emitManagers(at)
}

func sameFields(a, b fieldpath.Path) bool {
	pointerA, okA := a.Pointer()
	pointerB, okB := b.Pointer()
	return okA && okB && pointerA == pointerB || a.String() == b.String()
}

// paths returns what the rule names in the target's kind, on a pod template that is known to be one too.
func (c *compiler) paths(at target) []fieldpath.Path {
	paths, err := match.Paths(at.rule, at.kind())
	if err != nil {
		c.refuse(at.rule, check.InvalidRules, "%v", err)
		return nil
	}
	if len(at.rule.Annotations)+len(at.rule.Labels) == 0 {
		return paths
	}
	if template, ok := at.podTemplate(); ok {
		keys, _ := match.KeyPaths(at.rule, template) // match.Paths has read the same keys
		paths = append(paths, keys...)
	}
	return paths
}

var (
	runsPods = match.Test{
		JQ:    "any(" + match.CustomContainers.JQ() + "; . != null)",
		Reads: []fieldpath.Path{match.CustomContainers},
	}
	// Only the desired object, and the copy of it in last-applied, lack a uid.
	isDesired = match.Test{JQ: ".metadata.uid == null", Reads: []fieldpath.Path{fieldpath.Of("metadata", "uid")}, OnContent: true}
)

// emitCustomTemplate covers the pod templates of kinds that neither a schema nor an object describes.
func (c *compiler) emitCustomTemplate(at target) {
	if len(at.kinds) > 0 || kube.IsBuiltin(at.kind()) {
		return
	}
	at.guard = append(slices.Clip(at.guard), runsPods)
	keys, _ := match.KeyPaths(at.rule, match.CustomTemplate) // c.paths has reported any fault
	for _, path := range keys {
		c.emitPath(at, path)
	}
}

func (c *compiler) emitPath(at target, path fieldpath.Path) {
	if c.forDefaults && path.Last().IsIndex() {
		c.refuse(at.rule, check.NoSoundForm, "%s is a whole list item by index, and Argo CD applies argocd-cm's keys in random order, "+
			"after other entries have shifted the list; choose the item by content, as in [name=app], or move the rule to rules", path)
		return
	}
	switch {
	case at.rule.OmitWhen != nil:
		c.checkOmitWhen(at, path)
		c.add(at, path) // it strips the desired object alone, so a sync restores nothing
	case at.rule.DefaultsTo != nil:
		c.addDefaulted(at, path)
	default:
		c.checkRequiredField(at, path)
		c.addSafely(at, path)
	}
}

func (c *compiler) add(at target, path fieldpath.Path) {
	r := c.newRemoval(at, path)
	r.cleanups = c.cleanupsAfter(at, path)
	pointer, literal := path.Pointer()
	switch {
	case at.rule.OmitWhen != nil:
		r.guard, r.jq = append(slices.Clip(r.guard), isDesired), c.whileHolding(at.rule, path, at.rule.OmitWhen)
	case at.rule.DefaultsTo != nil:
		r.jq = c.whileHolding(at.rule, path, at.rule.DefaultsTo)
	case literal && len(r.guard) == 0 && c.pointerIsExact(at, path):
		r.pointer, r.jq = pointer, path.JQ()
	default:
		r.jq = path.JQ()
	}
	c.removals = append(c.removals, r)
}

func (c *compiler) emitJQ(at target, expression string) {
	if err := jq.Check(expression); err != nil {
		c.refuse(at.rule, check.InvalidRules, "jq: %v", err)
		return
	}
	reach, _ := fieldpath.FromJQ(expression) // the parser warns of what is no path
	find := func() []hazard.Hazard { return c.finder.OfReach(reach, at.scope.Kinds(), at.kinds) }
	for _, found := range c.hazards(find, reach.Paths...) {
		c.reportHazard(at.rule, "jq "+expression, found)
	}
	r := c.newRemoval(at, reach.Paths...)
	r.jq, r.raw = expression, true
	c.removals = append(c.removals, r)
}

func (c *compiler) emitManagers(at target) {
	c.checkManagers(at)
	for _, manager := range at.rule.Managers {
		if c.Respect && hazard.IsArgoManager(manager) {
			c.unlessAllowed(at.rule, rules.Error, check.FrozenObject, "the rule "+hazard.ArgoManagerLoss,
				"remove "+manager+" from managers, "+hazard.WithoutRespect)
		}
		r := c.newRemoval(at)
		switch r.manager = manager; {
		case len(r.guard) == 0:
			c.removals = append(c.removals, r)
		case c.forDefaults:
			c.refuse(at.rule, check.NoSoundForm, "argocd-cm trusts managers for one whole kind or for all; "+
				"give the target an exact kind and group and nothing else, or move the rule to rules")
		default:
			c.refuse(at.rule, check.NeedsManifests, "Argo CD cannot make managers depend on a condition; "+
				"compile with the manifests, or target exact names")
		}
	}
}
