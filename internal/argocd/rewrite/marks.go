package rewrite

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// applyRules omits what an object's rules and marks omit, and writes the rest as its marks.
func (r *rewriter) applyRules(object *unstructured.Unstructured, selected []*rules.Rule) error {
	carried, err := rules.Marks(object)
	// Unless marks are accepted, what is left of them is Argo CD's own: kept, but neither checked nor adopted.
	var foreign []rules.Rule
	if !r.file.Marks {
		foreign, carried = carried, nil
	} else if err != nil {
		return r.collect(err)
	}
	var own []*rules.Rule
	for i := range carried {
		carried[i].Allow = append(carried[i].Allow, r.file.Allow...)
		own = append(own, &carried[i])
	}
	var omitting []*rules.Rule
	var marks []rules.Rule
	for _, rule := range slices.Concat(own, selected) {
		if omission, ok := asOmission(*rule, object.GroupVersionKind().GroupKind()); ok {
			omitting = append(omitting, &omission)
		} else if mark, ok := r.asMark(*rule, object); ok {
			marks = append(marks, mark)
			if !slices.Contains(own, rule) {
				r.tellOfMarks(rule)
			}
		}
	}
	r.omit(object, omitting)
	if len(marks) == 0 {
		return nil
	}
	set, err := rules.Set{Rules: marks}.With()
	if err != nil {
		return err
	}
	return r.collect(r.mark(object, set.Rules, foreign))
}

// tellOfMarks warns once that marks do nothing by themselves, unless the rules show that the controller reads them.
func (r *rewriter) tellOfMarks(rule *rules.Rule) {
	isRead := slices.ContainsFunc(r.file.Applications, func(block rules.Block) bool { return block.Marks })
	if r.toldOfMarks || isRead || slices.Contains(rule.Allow, check.UnreadMarks) {
		return
	}
	r.toldOfMarks = true
	r.report(rules.Diagnostic{
		Position: rule.Position, Severity: rules.Warning, Check: check.UnreadMarks,
		Message: "rules without omit become marks on the objects, and only the driftrules controller reads those; " +
			"run it with marks: true, or give the Application its entries with compile --write, and then add allow: [unread-marks]",
	})
}

// asMark returns what a mark can say of a rule, for one object.
func (r *rewriter) asMark(rule rules.Rule, object *unstructured.Unstructured) (rules.Rule, bool) {
	if len(rule.JQ) > 0 {
		r.report(rules.Diagnostic{
			Position: rule.Position, Severity: rules.Warning, Check: check.NotAMark,
			Message: "jq cannot be a mark, and is left out; write it as paths, or compile the rule into the Application",
		})
	}
	rule.Target = rules.Target{Group: cmp.Or(object.GroupVersionKind().Group, kube.CoreGroup), Kind: object.GetKind()}
	rule.Except, rule.Condition, rule.JQ = nil, "", nil
	rule.Allow = slices.DeleteFunc(slices.Clone(rule.Allow), func(id string) bool { return id == check.UnreadMarks })
	return rule, rule.All || len(rule.Paths)+len(rule.Annotations)+len(rule.Labels)+len(rule.Managers) > 0
}

// mark writes the rules in full as rules.Mark, and their pointers as Argo CD's own mark.
func (r *rewriter) mark(object *unstructured.Unstructured, marks, foreign []rules.Rule) error {
	for i := range foreign {
		foreign[i].Allow = check.Allowable()
	}
	compiled, err := normalizers.Compile(rules.Set{Rules: slices.Concat(foreign, marks)}, normalizers.Options{
		Objects: []*unstructured.Unstructured{object}, Namespace: r.namespace, Respect: r.file.OnSync == rules.Keep,
	})
	if err != nil {
		return err
	}
	// A rule may be meant for other kinds too, so selectAll has judged its paths.
	r.report(slices.DeleteFunc(compiled.Diagnostics, func(d rules.Diagnostic) bool { return d.Check == check.UnknownPath })...)
	var argo struct {
		Pointers []string `json:"jsonPointers"`
	}
	for _, entry := range compiled.Entries {
		for _, pointer := range entry.Pointers {
			argo.Pointers = append(argo.Pointers, pointer.Text)
		}
	}
	for i := range marks {
		marks[i].Name, marks[i].Target = cmp.Or(marks[i].Name, marks[i].Preset), rules.Target{}
	}
	full, fullErr := rulesfile.FormatRules(marks)
	pointers, pointersErr := yamlfile.MarshalTagged(argo)
	err = errors.Join(fullErr, pointersErr, kube.SetAt(object.Object, string(full), "metadata", "annotations", rules.Mark))
	if err != nil || argo.Pointers == nil {
		return err
	}
	if slices.ContainsFunc(argo.Pointers, func(pointer string) bool { return strings.HasPrefix(pointer, "/stringData/") }) {
		foldStringData(object)
	}
	return kube.SetAt(object.Object, string(pointers), "metadata", "annotations", rules.ArgoMark)
}

// foldStringData moves a Secret's stringData into its data, as the API server would. Recent Argo CD releases
// drop the whole data map when they sync a Secret with single stringData keys ignored.
func foldStringData(object *unstructured.Unstructured) {
	plain, found, err := unstructured.NestedStringMap(object.Object, "stringData")
	if !found || err != nil || object.GroupVersionKind().GroupKind() != fieldpath.Secret {
		return
	}
	for key, text := range plain {
		if kube.SetAt(object.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return
		}
	}
	delete(object.Object, "stringData")
}
