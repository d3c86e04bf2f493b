package rewrite

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Child is an Application or an ApplicationSet among the objects that has rules files of its own.
type Child struct {
	Object *unstructured.Unstructured
	Rules  []rules.Set
	// Objects are its desired objects. If they are unknown, Unrendered says why.
	Objects    []*unstructured.Unstructured
	Unrendered error
	// OutOfReach says that it can never be rendered here, however right its files are.
	OutOfReach bool
	Unread     []UnreadFile
}

// An UnreadFile is a child's rules file that cannot be applied.
type UnreadFile struct{ Name, Reason string }

// addToChild gives an Application the entries of its own rules and of the blocks that select it. Rules that are refused
// fail the parent, since without its entries the child would overwrite the fields that they protect.
func (r *rewriter) addToChild(app *argoapp.App, child Child) error {
	app.Objects = child.Objects
	hadEntries := len(app.Entries) > 0 || app.Template != nil && app.Template.Patch != ""
	err := r.addToApp(child.Object, app, child.Rules...)
	if _, refused := errors.AsType[rules.Diagnostics](err); refused && child.OutOfReach {
		for _, set := range child.Rules {
			reason := fmt.Sprintf("the rules need its manifests, and %v", child.Unrendered)
			child.Unread = append(child.Unread, UnreadFile{set.Position.File, reason})
		}
		err = r.addToApp(child.Object, app)
	} else if err != nil && child.Unrendered != nil {
		// The refusal is text here, because a list of diagnostics is printed without what wraps it.
		return fmt.Errorf("%s\nIts manifests might help, but it cannot be rendered: %w", err.Error(), child.Unrendered)
	}
	for _, file := range child.Unread {
		const advice = "run driftrules compile --write on the repository, and commit the result"
		message := fmt.Sprintf("%s does not get the rules in %s from the sidecar, because %s; %s", app, file.Name, file.Reason, advice)
		r.report(rules.Diagnostic{
			Position: rules.Position{File: file.Name}, Severity: rules.Warning, Check: check.UnreadRules, Message: message,
		})
		if !hadEntries { // which may come from that very command
			err = errors.Join(err, addInfo(child.Object, message))
		}
	}
	return err
}

// addInfo adds a line to the Application's summary in Argo CD's UI, since few of its users can read the sidecar's log.
func addInfo(object *unstructured.Unstructured, message string) error {
	path := slices.Concat(argoapp.SpecPath(object), []string{"info"})
	item := map[string]any{"name": "driftrules", "value": message}
	items, _ := kube.ValueAt(object.Object, path...).([]any)
	if slices.ContainsFunc(items, func(other any) bool { return reflect.DeepEqual(other, item) }) {
		return nil
	}
	return kube.SetAt(object.Object, append(items, item), path...)
}
