package normalizers

import (
	"errors"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A compiler collects the removals that rules ask for.
type compiler struct {
	Options
	version     argoversion.Version
	index       *match.Index // nil without manifests
	forDefaults bool
	finder      hazard.Finder

	removals    []*removal
	diagnostics rules.Diagnostics
}

func (c *compiler) rule(rule *rules.Rule) {
	selections, err := match.Selections(rule)
	if err != nil {
		c.refuse(rule, check.InvalidRules, "%v", err)
		return
	}
	for _, note := range match.UnknownPaths(rule, c.index, c.finder.Schemas) {
		c.addDiagnostic(rule, note)
	}
	matched, before, reported := false, len(c.removals), len(c.diagnostics)
	for _, s := range selections {
		switch {
		case c.index == nil:
			c.selectByGuard(rule, s)
		case !c.forDefaults:
			matched = c.selectInManifests(rule, s) || matched
		// Under server-side diff, an object can meet a condition that it does not meet in Git.
		case len(c.index.Select(s)) > 0, c.ServerSideDiff && !s.NeedsOthers() && len(c.index.InScope(s.Scope())) > 0:
			c.selectByGuard(rule, s)
		}
	}
	switch {
	case c.index == nil || c.forDefaults || rule.Preset != "":
	case !matched:
		c.report(rule, rules.Note, check.NoMatch, "no object in the manifests matches the target")
	case c.Respect && len(c.removals) == before && c.diagnostics[reported:].Err() == nil:
		c.report(rule, rules.Note, check.NoMatch, "it gives no entry, because its path leads into list items or fields that Git "+
			"does not have, and a sync under RespectIgnoreDifferences=true would bring those back")
	}
}

// selectInManifests applies a rule to the desired objects of a selection, and reports whether there are any.
func (c *compiler) selectInManifests(rule *rules.Rule, s match.Selection) bool {
	s = c.withoutNeedlessParts(rule, s)
	objects := c.index.Select(s)
	switch scope := s.Scope(); {
	case rule.Preset != "" && len(objects) == 0:
	case s.IsWhole() && !scope.HasGlob() && !s.NamesVersion():
		c.emit(target{rule: rule, scope: scope, hasManifests: true, kinds: c.index.SelectByKind(s)})
	default:
		selected := map[kube.Key]int{}
		for _, object := range objects {
			selected[object.InAnyNamespace()]++
		}
		for _, object := range objects {
			leavesOutSameName := selected[object.InAnyNamespace()] < c.index.CountByName(object)
			c.emitFor(rule, object, s.NamesNamespace() || leavesOutSameName)
		}
	}
	return len(objects) > 0
}

// withoutNeedlessParts drops a version that all of the objects have, and a namespace that none of them can have.
func (c *compiler) withoutNeedlessParts(rule *rules.Rule, s match.Selection) match.Selection {
	s, dropped := c.index.WithoutImpossibleNamespace(s)
	if dropped {
		c.report(rule, rules.Note, check.Corrected, "a %s has no namespace; read without one", s.Kinds.Kind)
	}
	if wider := s.InAnyVersion(); s.NamesVersion() && len(c.index.Select(wider)) == len(c.index.Select(s)) {
		return wider
	}
	return s
}

// emitFor applies a rule to one object by its exact name.
func (c *compiler) emitFor(rule *rules.Rule, object *match.Object, withNamespace bool) {
	// An entry without a name would cover the whole kind, and Argo CD never compares a generated name.
	if object.Name != "" {
		c.emit(objectTarget(rule, object, withNamespace))
	}
}

// selectByGuard leaves it to Argo CD to decide a selection, with jq.
func (c *compiler) selectByGuard(rule *rules.Rule, s match.Selection) {
	if s.NeedsOthers() {
		c.refuse(rule, check.NeedsManifests, "it depends on the app's other objects; %s, or name the objects in a rule of your own",
			c.howToGiveManifests())
		return
	}
	guard, selectsAny := s.Guard()
	if !selectsAny || !c.checkFrozenObject(target{rule: rule}) {
		return
	}
	if guard.OnContent() {
		c.checkLiveCondition(rule)
		c.warn(rule, check.OneSidedCondition, "Argo CD tests its condition on the live and the desired object separately: "+
			"where they disagree it shows false drift, and a sync under RespectIgnoreDifferences=true can delete the field",
			c.howToGiveManifests()+", target by name")
	}
	c.emit(target{rule: rule, scope: s.Scope(), guard: guard})
}

func (c *compiler) howToGiveManifests() string {
	if c.forDefaults {
		return "move it from defaults to rules and compile with the manifests"
	}
	return "compile with the manifests"
}

// An argocd-cm key takes one exact kind. Anything else in it, such as an underscore, makes all overrides fail to load.
var (
	keyGroup = regexp.MustCompile(`^[a-z0-9.-]{0,140}$`)
	keyKind  = regexp.MustCompile(`^[A-Z][A-Za-z0-9-]{0,62}$`)
)

// defaultsScope returns the narrowest scope that argocd-cm has a key for.
func defaultsScope(scope match.Scope) match.Scope {
	if keyGroup.MatchString(scope.Group) && keyKind.MatchString(scope.Kind) {
		return match.Scope{Group: scope.Group, Kind: scope.Kind}
	}
	return match.Everything
}

func (c *compiler) marks(set rules.Set) {
	if c.index == nil {
		c.diagnostics = append(c.diagnostics, rules.Diagnostic{
			Position: set.Position, Severity: rules.Error, Check: check.NeedsManifests,
			Message: "marks are written on the objects; compile with the manifests, or remove marks: true",
		})
		return
	}
	for _, object := range c.index.Objects() {
		marks, err := rules.Marks(&unstructured.Unstructured{Object: object.Content})
		if faults, ok := errors.AsType[rules.Diagnostics](err); ok {
			c.diagnostics = append(c.diagnostics, faults...)
		}
		for i := range marks {
			marks[i].Allow = append(marks[i].Allow, set.Allow...)
			c.checkSpelling(&marks[i], object)
			c.emitFor(&marks[i], object, c.index.CountByName(object) > 1)
		}
	}
}

// checkSpelling reports only a likely typo in a mark: the sidecar also marks objects with rules that are meant for many kinds.
func (c *compiler) checkSpelling(mark *rules.Rule, object *match.Object) {
	for _, text := range mark.Paths {
		path, _ := fieldpath.Parse(text, object.GroupKind) // a path that does not parse has been refused
		absence := c.finder.Schemas.Absence(object.GroupKind, path)
		if absence != nil && absence.Likely != "" && !path.Exists(object.Content) {
			c.addDiagnostic(mark, match.UnknownPath(mark, text, absence))
		}
	}
}
