package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"
)

// defaultKubeVersion is the newest that driftrules is tested on. Helm's library alone says 1.20.
const defaultKubeVersion = "1.34.0"

// KubeVersion returns the cluster's version, unless the Application overrides it.
func (in Input) KubeVersion(override string) string {
	return strings.ReplaceAll(cmp.Or(override, in.Env["KUBE_VERSION"], in.Settings.KubeVersion, defaultKubeVersion), "+", "")
}

// APIVersions returns what the cluster serves, unless the Application overrides it.
func (in Input) APIVersions(override []string) []string {
	if len(override) > 0 {
		return override
	}
	if served := cmp.Or(in.Env["KUBE_API_VERSIONS"], in.Settings.APIVersions); served != "" {
		return strings.FieldsFunc(served, func(r rune) bool { return r == ',' })
	}
	return stableAPIs()
}

// stableAPIs lists what any cluster serves as Argo CD does: each API, and each API with a kind. Helm alone knows no kinds.
var stableAPIs = sync.OnceValue(func() []string {
	stable := regexp.MustCompile(`^v\d+$`)
	apis := []string{
		"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition",
		"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService",
	}
	for list := range scheme.Scheme.AllKnownTypes() {
		kind, isList := strings.CutSuffix(list.Kind, "List")
		if !isList || !stable.MatchString(list.Version) {
			continue
		}
		object, _ := scheme.Scheme.New(list.GroupVersion().WithKind(kind)) // nil has no metadata either
		if _, err := meta.Accessor(object); err == nil {
			apis = append(apis, list.GroupVersion().String(), list.GroupVersion().String()+"/"+kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
})
