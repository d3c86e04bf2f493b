package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/load/render"
)

// An Edit is one change that has an edit for its cure.
type Edit struct {
	Object *compare.Object
	Change compare.Change
	Patch  kube.Patch
	// Skipped says why it was not made, if it was not.
	Skipped error

	origin string
}

var (
	errNotPlain   = errors.New("the object is not in a plain YAML file here; edit its template or its values, or add the rule")
	errVendored   = errors.New("the file is a copy of another project's; patch the object, or add the rule")
	errStillShows = errors.New("a patch or a merge key sets the field; make the edit there")
)

// Fix makes each edit whose object stands in a plain file, and returns the prediction for the edited files. Before it
// saves a file it renders all apps with it, to prove that the cluster would store what it did before. They include those
// that the prediction is not for, which may share the file.
func (p *Predictor) Fix(ctx context.Context, before *Prediction, all []Source) (*Prediction, []Edit, error) {
	files := manifestFiles{p.limits, map[string]*manifestFile{}}
	edits, patches := before.edits(files)
	edited, faults := render.Edited{}, map[string]error{}
	for path, patch := range patches {
		if file, err := files.get(path).Patched(patch); err != nil {
			faults[path] = err
		} else if file != files.get(path).File {
			edited[path] = file.Data
		}
	}
	// Taking a file back changes what the others are rendered with.
	for count := 0; len(edited) != count; {
		count = len(edited)
		for _, source := range all {
			for path, err := range p.prove(ctx, source, edited) {
				faults[path] = err
				delete(edited, path)
			}
		}
	}
	after := before
	if len(edited) > 0 {
		var changes []gitops.Change
		for _, path := range slices.Sorted(maps.Keys(edited)) {
			changes = append(changes, gitops.Change{Path: path, Old: files.get(path).Data, New: edited[path]})
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		err := gitops.Save(changes)
		if err == nil {
			after, err = p.predict(ctx, before.sources, edited)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	left := map[place]bool{}
	for _, object := range after.Objects {
		for _, change := range object.Changes {
			left[placeOf(&object, change)] = change.IgnoredBy == ""
		}
	}
	for i, edit := range edits {
		if left[placeOf(edit.Object, edit.Change)] {
			edits[i].Skipped = cmp.Or(edit.Skipped, faults[edit.origin], errStillShows)
		}
	}
	return after, edits, nil
}

// A place is the same for a change before and after the edits.
type place struct {
	application, field string
	object             kube.Key
}

func placeOf(object *compare.Object, change compare.Change) place {
	return place{object.Application, change.Field, object.Key()}
}

// edits returns the edits that cure a change, and what they come to in each file.
func (p *Prediction) edits(files manifestFiles) (edits []Edit, patches map[string][]gitops.NodePatch) {
	patches = map[string][]gitops.NodePatch{}
	for i, findings := range p.findings {
		own, _ := gitops.RealPath(p.sources[i].Position.File) // standard input has none
		for _, object := range findings {
			for _, change := range object.Changes {
				if len(change.Cures) == 0 || change.Cures[0].Kind != compare.EditCure {
					continue
				}
				edit := Edit{Object: object.Object, Change: change, Patch: change.Cures[0].Patch, origin: object.origin}
				switch node := files.get(object.origin).nodeOf(object); {
				case node == nil:
					edit.Skipped = errNotPlain
				case gitops.IsVendored(object.origin, own):
					edit.Skipped = errVendored
				default:
					patches[object.origin] = append(patches[object.origin], gitops.NodePatch{Root: node, Patch: edit.Patch})
				}
				edits = append(edits, edit)
			}
		}
	}
	return edits, patches
}

// prove returns the edited files through which the cluster would store something else for an app.
func (p *Predictor) prove(ctx context.Context, source Source, edited render.Edited) map[string]error {
	before, trace, err := source.Load(ctx, nil)
	isEdited := func(path string) bool { return edited[path] != nil }
	if err != nil || !slices.ContainsFunc(trace.Origins, isEdited) {
		return nil // an app that cannot be rendered is among the failures
	}
	after, _, err := source.Load(ctx, edited)
	if err == nil && len(after.Objects) != len(before.Objects) {
		err = errors.New("it would have other objects")
	}
	faults, app := map[string]error{}, &compare.App{App: before, APIServer: p.server.With(before.Objects)}
	for i, path := range trace.Origins {
		switch {
		case !isEdited(path):
		case err != nil:
			faults[path] = fmt.Errorf("with the edits to its file, the app could not be rendered as before: %w", err)
		case !storesTheSame(app, before.Objects[i], after.Objects[i]):
			faults[path] = fmt.Errorf("the edits to its file would change what the cluster stores for %s", kube.KeyOf(before.Objects[i]))
		}
	}
	return faults
}

func storesTheSame(app *compare.App, a, b *unstructured.Unstructured) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	// Server-side apply would refuse an unknown field, which another app's edit takes out.
	method := app.MethodFor(a)
	if method == apiserver.ServerSide {
		method = apiserver.Replace
	}
	var stored [2]*unstructured.Unstructured
	for i, object := range []*unstructured.Unstructured{a, b} {
		var err error
		if stored[i], err = app.APIServer.Apply(object, nil, method); err != nil {
			return false
		}
		stored[i].SetManagedFields(nil)
		kube.RemoveAnnotation(stored[i], corev1.LastAppliedConfigAnnotation)
	}
	return reflect.DeepEqual(stored[0], stored[1])
}

// RemovesSetting reports whether the edit takes out more than an empty value. That is a field which the schema lacks.
func (e Edit) RemovesSetting() bool {
	return e.Change.Cause == compare.Dropped && !kube.IsZero(e.Change.Desired)
}
