package compare

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	gitops "github.com/argoproj/gitops-engine/pkg/diff"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// predict runs Argo CD's diff, by the strategy that it picks for the pair.
func (e engine) predict(p Pair, ignores []*ignore) (_ outcome, err error) {
	defer recoverAs(&err)
	if e.isUnchanged(p, ignores) {
		return outcome{predicted: p.Live, live: p.Live}, nil
	}
	in, err := e.prepare(p, ignores)
	if err != nil {
		return outcome{}, err
	}
	options := []gitops.Option{
		gitops.WithLogr(logr.Discard()), gitops.IgnoreAggregatedRoles(e.ignoreAggregatedRoles),
		gitops.WithManager(common.ArgoCDSSAManager), gitops.WithGVKParser(in.parser), gitops.WithNormalizer(in.normalizer),
	}
	var result *gitops.DiffResult
	switch e.app.StrategyFor(p.Desired) {
	case argoapp.ServerSide:
		result, err = e.serverSideDiff(in, p.Live, options)
	case argoapp.StructuredMerge:
		result, err = gitops.Diff(in.desired, in.live, append(options, gitops.WithStructuredMergeDiff(true))...)
	default:
		result, err = gitops.Diff(in.desired, in.live, options...)
	}
	if err != nil {
		return outcome{}, err
	}
	predicted, live, err := statesOf(result)
	if err != nil || !result.Modified {
		return outcome{predicted: predicted, live: live}, err
	}
	found, err := newOutcome(p.GroupKind, predicted, live)
	all := len(found.changes)
	if e.version.Has(argoversion.OmitsNullTimestamps) {
		found.changes = slices.DeleteFunc(found.changes, isNullTimestamp)
	}
	found.modified = len(found.changes) > 0 || all == 0
	return found, err
}

// isNullTimestamp is for what the engine at hand, with its older Go types, adds to a template whose defaults it fills in.
func isNullTimestamp(c Change) bool {
	return c.Steps.HasSuffix("metadata", "creationTimestamp") && c.Live == nil && kube.IsZero(c.Desired)
}

func statesOf(result *gitops.DiffResult) (predicted, live *unstructured.Unstructured, err error) {
	predicted, live = &unstructured.Unstructured{}, &unstructured.Unstructured{}
	err = errors.Join(json.Unmarshal(result.PredictedLive, &predicted.Object), json.Unmarshal(result.NormalizedLive, &live.Object))
	return predicted, live, err
}

// A DryRun returns what the cluster would store if Argo CD applied an object server-side.
type DryRun func(desired *unstructured.Unstructured) (*unstructured.Unstructured, error)

// Run makes it the engine's ServerSideDryRunner.
func (d DryRun) Run(_ context.Context, desired *unstructured.Unstructured, _ string) (string, error) {
	result, err := d(desired)
	if err != nil {
		return "", err
	}
	text, err := result.MarshalJSON()
	return string(text), err
}

// withoutRemovals puts back what the dry run removes from the live object, which older releases take for a webhook's doing.
func (d DryRun) withoutRemovals(live *unstructured.Unstructured, types *typed.ParseableType) DryRun {
	return func(desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		result, err := d(desired)
		if err != nil {
			return nil, err
		}
		before, errBefore := types.FromUnstructured(live.Object)
		after, errAfter := types.FromUnstructured(result.Object)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		merged, err := before.Merge(after)
		if err != nil {
			return nil, err
		}
		content, _ := merged.AsValue().Unstructured().(map[string]any)
		return &unstructured.Unstructured{Object: content}, nil
	}
}

// serverSideDiff compares with a dry run on the object that the cluster holds.
func (e engine) serverSideDiff(in input, held *unstructured.Unstructured, options []gitops.Option) (*gitops.DiffResult, error) {
	dryRun := e.app.DryRun
	if dryRun == nil {
		dryRun = func(desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
			return e.app.APIServer.Apply(desired, held, apiserver.ServerSide)
		}
	}
	if !e.version.Has(argoversion.ServerSideShowsRemovals) && !e.app.IncludesMutationWebhook() {
		dryRun = dryRun.withoutRemovals(held, in.parser.Type(in.desired.GroupVersionKind()))
	}
	// The engine takes out of the dry run what Argo CD does not own. It must not take a defaulted key out of a list item:
	// newer ones know that, and the one at hand finds it out from types that demand every key.
	parser, err := e.app.APIServer.Parser(in.desired.GroupVersionKind(), held, argoversion.Default)
	if err != nil {
		return nil, err
	}
	serverSide := append(slices.Clip(options), gitops.WithGVKParser(parser), gitops.WithServerSideDiff(true),
		gitops.WithServerSideDryRunner(dryRun), gitops.WithIgnoreMutationWebhook(!e.app.IncludesMutationWebhook()))
	if !e.version.Has(argoversion.IgnoresAfterDryRun) {
		return gitops.Diff(in.desired, in.live, serverSide...)
	}
	// The engine at hand is older. So it runs with nothing ignored, and then normalizes each of its two results.
	result, err := gitops.Diff(in.desired, in.live, append(serverSide, gitops.WithNormalizer(gitops.GetNoopNormalizer()))...)
	if err != nil {
		return nil, err
	}
	predicted, live, err := statesOf(result)
	if err != nil {
		return nil, err
	}
	var texts [2][]byte
	for i, state := range []*unstructured.Unstructured{predicted, live} {
		if state, err = normalized(state, options); err != nil {
			return nil, err
		}
		unstructured.RemoveNestedField(state.Object, "metadata", "resourceVersion")
		unstructured.RemoveNestedField(state.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		if texts[i], err = json.Marshal(state.Object); err != nil {
			return nil, err
		}
	}
	return &gitops.DiffResult{Modified: !bytes.Equal(texts[0], texts[1]), PredictedLive: texts[0], NormalizedLive: texts[1]}, nil
}

// normalized returns an object as the engine has it before it compares, which is what it predicts for one to be created.
func normalized(object *unstructured.Unstructured, options []gitops.Option) (*unstructured.Unstructured, error) {
	result, err := gitops.Diff(object, nil, options...)
	if err != nil {
		return nil, err
	}
	predicted, _, err := statesOf(result)
	return predicted, err
}
