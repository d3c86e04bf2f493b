package write

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// maxPatch leaves room for the rest of an ApplicationSet, and its status, in the 1.5 MiB that etcd takes for an object.
const maxPatch = 1 << 20

// fitSet sets what an ApplicationSet must hold for each Application that it generates to get exactly its own.
// What all of them get goes into the template, where Applications that are generated later get it too.
func (p *planner) fitSet(ctx context.Context, set *application) {
	apps := make([]*application, len(set.Generated))
	for i, generated := range set.Generated {
		apps[i] = p.byApp[generated]
		set.given = set.given || apps[i].given
	}
	if !slices.ContainsFunc(apps, func(a *application) bool { return !a.keeps }) {
		set.keep()
		return
	}
	var err error
	if set.want, err = p.additionFor(ctx, set, apps); err != nil {
		p.report.fail(set.subject(), err)
		p.leaveOutAll(set, "shared template")
	}
}

func (p *planner) additionFor(ctx context.Context, set *application, apps []*application) (addition, error) {
	lacksRespect := func(a *application) bool { return !a.want.respect }
	common := addition{entries: commonEntries(set.Name, apps), respect: !slices.ContainsFunc(apps, lacksRespect)}
	var err error
	if common.entries, err = set.Template.Escape(common.entries); err != nil || !slices.ContainsFunc(apps, (*application).wantsAny) {
		return common, err
	}
	// Argo CD's own expansion shows which Applications the template does not serve.
	got, err := p.tryOut(ctx, set, common)
	if err != nil {
		return common, err
	}
	var unserved []int
	for i, a := range apps {
		if a.check(got[i]) != nil {
			unserved = append(unserved, i)
		}
	}
	if len(unserved) == 0 {
		return common, nil
	}
	if !set.Template.IsGo {
		return common, fmt.Errorf("%s needs other entries or another onSync than the template can give all, and a templatePatch needs "+
			"goTemplate: true; switch the set to Go templates, split it, or give its Applications the same rules",
			apps[unserved[0]].Title())
	}
	if common.patch, err = p.patchFor(ctx, set, common, apps, unserved); len(common.patch) > maxPatch {
		err = fmt.Errorf("%d of its Applications need entries of their own, which make it too large for Kubernetes to store; "+
			"split the set, or use the controller", len(unserved))
	}
	return common, err
}

// commonEntries returns the one list that gives each Application its own, or nil. A chart names its objects after the
// Application, so an entry's name may hold the template of that name.
func commonEntries(nameTemplate string, apps []*application) []stored.Entry {
	common := slices.Clone(apps[0].want.entries)
	if slices.ContainsFunc(apps, func(a *application) bool { return len(a.want.entries) != len(common) }) {
		return nil
	}
	for i, first := range apps[0].want.entries {
		before, after, isNamedAfterApp := strings.Cut(first.Name, apps[0].Name)
		isSameName := !slices.ContainsFunc(apps, func(a *application) bool { return a.want.entries[i].Name != first.Name })
		expected := first
		for _, a := range apps {
			if !isSameName && isNamedAfterApp {
				common[i].Name, expected.Name = before+nameTemplate+after, before+a.Name+after
			}
			if !equality.Semantic.DeepEqual(a.want.entries[i], expected) {
				return nil
			}
		}
	}
	return common
}

func (a *application) wantsAny() bool { return !a.want.isEmpty() }

// tryOut returns what an ApplicationSet would generate with an addition.
func (p *planner) tryOut(ctx context.Context, set *application, more addition) ([]*unstructured.Unstructured, error) {
	object := set.Object.DeepCopy()
	if err := argoapp.Add(object, more.entries, more.respect); err != nil {
		return nil, err
	}
	if more.patch != "" {
		_ = kube.SetAt(object.Object, set.Template.Patch+"\n# driftrules\n"+more.patch, "spec", "templatePatch") // it has a spec
	}
	generated, err := p.Expand(ctx, object)
	if errors.Is(err, appset.ErrBadName) {
		err = nil // as without the addition
	}
	if err == nil && len(generated) != len(set.Generated) {
		err = errors.New("it does not generate the same Applications each time")
	}
	return generated, err
}

// A joint is where a block can join the hand-written templatePatch. A key that stands twice would replace the first,
// so the block must go on from wherever that text ends, which may differ from one Application to the next.
type joint int

const (
	atTop joint = iota
	inSpec
	inSyncPolicy
	joints
)

// patchFor returns a block for the templatePatch with a branch for each of the unserved Applications.
func (p *planner) patchFor(ctx context.Context, set *application, common addition, apps []*application, unserved []int) (string, error) {
	name, ok := asExpression(set.Name)
	if !ok {
		return "", errors.New("its Applications need different entries, and their name is no plain run of text and values to tell them " +
			"apart by; write the template's metadata.name without if, range or variables, or give them the same rules")
	}
	var err error
	indent := indentOf(set.Template.Patch)
	texts := make([]string, len(apps))
	for j := atTop; j < joints && len(unserved) > 0; j++ {
		for _, i := range unserved {
			if texts[i], err = branch(apps[i], common, j, indent, set.Template.Patch != ""); err != nil {
				return "", err
			}
		}
		// One Application at a wrong joint may break the whole set, so a group that fails is tried in halves.
		var failing func(group []int) []int
		failing = func(group []int) []int {
			tried := make([]string, len(apps))
			for _, i := range group {
				tried[i] = texts[i]
			}
			common.patch = block(name, apps, tried)
			got, err := p.tryOut(ctx, set, common)
			if half := len(group) / 2; err != nil && half > 0 && ctx.Err() == nil {
				return slices.Concat(failing(group[:half]), failing(group[half:]))
			}
			return slices.DeleteFunc(slices.Clone(group), func(i int) bool { return err == nil && apps[i].check(got[i]) == nil })
		}
		unserved = failing(unserved)
	}
	if len(unserved) > 0 {
		advice := "make spec the last key of its templatePatch and syncPolicy the last key in that, or move syncPolicy into the template"
		if set.Template.Patch == "" {
			advice = "let only spec.template give the Applications their names, and not a generator's template"
		}
		return "", fmt.Errorf("no block in templatePatch gives %s its own entries; %s; or give all of them the same rules",
			apps[unserved[0]].Title(), advice)
	}
	return block(name, apps, texts), nil
}

// branch returns the YAML for one Application. A patch replaces a list, so each list is whole.
func branch(a *application, common addition, at joint, indent string, mayBeHidden bool) (string, error) {
	var out strings.Builder
	write := func(depth int, key string, value any) error {
		text, err := yamlfile.MarshalTagged(map[string]any{key: value})
		for line := range strings.Lines(string(text)) {
			out.WriteString(strings.Repeat(indent, depth) + argoapp.AsText(line))
		}
		return err
	}
	if at == atTop {
		out.WriteString("spec:\n")
	}
	var errs [2]error
	if a.want.respect && (!common.respect || mayBeHidden && at == inSyncPolicy) {
		if at != inSyncPolicy {
			out.WriteString(indent + "syncPolicy:\n")
		}
		errs[0] = write(2, "syncOptions", append(slices.Clip(a.SyncOptions), ignoredifferences.Respect))
	}
	if len(a.want.entries) > 0 {
		errs[1] = write(1, "ignoreDifferences", slices.Concat(a.Entries, a.want.entries))
	}
	return out.String(), errors.Join(errs[:]...)
}

// A namedText is what the block gives the Application of that name.
type namedText struct{ name, text string }

func block(name string, apps []*application, texts []string) string {
	var all []namedText
	for i, text := range texts {
		if text != "" {
			all = append(all, namedText{apps[i].Name, text})
		}
	}
	var out strings.Builder
	writeBranches(&out, name, all)
	return out.String()
}

// maxBranches is how many conditions stand in a row. The block runs once for each Application, so more are halved by
// name, and the time to expand a set does not grow by the square of its size.
const maxBranches = 32

func writeBranches(out *strings.Builder, name string, all []namedText) {
	texts := make([]string, len(all))
	for i, one := range all {
		texts[i] = one.text
	}
	branches := conditions(name, texts, func(i int) string { return all[i].name })
	if len(branches) <= maxBranches {
		for _, b := range branches {
			fmt.Fprintf(out, "{{- if %s }}\n%s{{- end }}\n", b.expression, texts[b.first])
		}
		return
	}
	slices.SortStableFunc(all, func(a, b namedText) int { return strings.Compare(a.name, b.name) })
	half := len(all) / 2
	fmt.Fprintf(out, "{{- if lt %s %q }}\n", name, all[half].name)
	writeBranches(out, name, all[:half])
	out.WriteString("{{- else }}\n")
	writeBranches(out, name, all[half:])
	out.WriteString("{{- end }}\n")
}

// indentOf returns the indentation of the keys under spec in a templatePatch.
func indentOf(patch string) string {
	_, rest, _ := strings.Cut("\n"+patch, "\nspec:")
	for _, line := range strings.Split(rest, "\n")[1:] {
		if text := strings.TrimLeft(line, " "); text != "" && text != line && !strings.HasPrefix(text, "{{") && text[0] != '#' {
			return line[:len(line)-len(text)]
		}
	}
	return "  "
}
