package argoapp

import (
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A Strategy is a way in which Argo CD compares an object.
type Strategy string

// The strategies.
const (
	ClientSide      Strategy = "client-side"
	StructuredMerge Strategy = "structured-merge"
	ServerSide      Strategy = "server-side"
)

const (
	serverSideApply  = "ServerSideApply=true"
	serverSideDiff   = "ServerSideDiff=true"
	noServerSideDiff = "ServerSideDiff=false"
)

// Strategy returns the one that Argo CD picks for the App.
func (a *App) Strategy() Strategy {
	wanted := a.ServerSideDiffByDefault || slices.Contains(a.CompareOptions, serverSideDiff)
	switch {
	case wanted && !slices.Contains(a.CompareOptions, noServerSideDiff):
		return ServerSide
	case a.AppliesServerSide():
		return StructuredMerge
	}
	return ClientSide
}

// StrategyFor returns the one for a desired object, which may ask for server-side apply itself.
func (a *App) StrategyFor(object *unstructured.Unstructured) Strategy {
	options := optionsIn(object, "argocd.argoproj.io/sync-options", "metadata")
	if a.Strategy() == ClientSide && slices.Contains(options, serverSideApply) {
		return StructuredMerge
	}
	return a.Strategy()
}

// SetStrategy gives the App the options under which Argo CD picks a strategy.
func (a *App) SetStrategy(strategy Strategy) {
	set := func(options []string, option string, on bool) []string {
		options = slices.DeleteFunc(slices.Clone(options), func(other string) bool { return other == option })
		if on {
			return append(options, option)
		}
		return options
	}
	a.CompareOptions = set(set(a.CompareOptions, serverSideDiff, strategy == ServerSide), noServerSideDiff, strategy != ServerSide)
	if strategy != ServerSide {
		a.SyncOptions = set(a.SyncOptions, serverSideApply, strategy == StructuredMerge)
	}
}

// IncludesMutationWebhook reports whether a server-side diff counts what the server adds to the manifest.
func (a *App) IncludesMutationWebhook() bool {
	return slices.Contains(a.CompareOptions, "IncludeMutationWebhook=true")
}

// optionsIn splits an annotation of the metadata at some keys, as Argo CD does.
func optionsIn(object *unstructured.Unstructured, annotation string, metadata ...string) []string {
	return splitOptions(textAt(object.Object, slices.Concat(metadata, []string{"annotations", annotation})...))
}

func splitOptions(text string) (options []string) {
	for option := range strings.SplitSeq(text, ",") {
		if option = strings.TrimSpace(option); option != "" {
			options = append(options, option)
		}
	}
	return options
}

func compareOptionsOf(object *unstructured.Unstructured, specPath []string) []string {
	return optionsIn(object, common.AnnotationCompareOptions, append(slices.Clone(specPath[:len(specPath)-1]), "metadata")...)
}

// IsSettings reports whether an object is one that Configure reads.
func IsSettings(object *unstructured.Unstructured) bool {
	return IsConfigMap(object) || object.GetKind() == "ConfigMap" && object.GetName() == "argocd-cmd-params-cm"
}

// Configure gives the App the settings in argocd-cm and argocd-cmd-params-cm, if they are among some objects.
func (a *App) Configure(objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		if IsConfigMap(object) {
			a.ConfigMap = kube.Texts(object, "data")
			overrides, err := stored.ReadOverrides(a.ConfigMap)
			if err != nil {
				return err
			}
			a.Overrides = overrides.Entries()
		} else if IsSettings(object) {
			a.ServerSideDiffByDefault = strings.EqualFold(kube.Texts(object, "data")["controller.diff.server.side"], "true")
		}
	}
	return nil
}
