package kube

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

func builtinKind(name string) schema.GroupKind {
	group, _ := GroupOf(name)
	return schema.GroupKind{Group: group, Kind: name}
}

func TestTableAgreesWithClientGo(t *testing.T) {
	outside := []string{"APIService", "CustomResourceDefinition", "PodSecurityPolicy"}
	for _, name := range KindNames() {
		if got, want := IsMergedStrategically(builtinKind(name)), !slices.Contains(outside, name); got != want {
			t.Errorf("%s: merged strategically: %v, want %v", builtinKind(name), got, want)
		}
	}
}

func TestPodTemplate(t *testing.T) {
	for name, want := range map[string]string{
		"Deployment": "spec.template", "CronJob": "spec.jobTemplate.spec.template", "PodTemplate": "template",
		"Service": "", "APIService": "",
	} {
		if path, _ := PodTemplate(builtinKind(name)); path.String() != want {
			t.Errorf("%s: got %q, want %q", name, path, want)
		}
	}
}

func TestCheckOmit(t *testing.T) {
	for _, test := range []struct {
		kind             string
		refused, allowed []string
	}{
		{
			"Deployment",
			[]string{
				"kind", "metadata", "metadata.name", "metadata.*", "spec", "spec.*", "spec.selector",
				"spec.selector.matchLabels.app", "spec.template", "spec.template.metadata.labels",
				"spec.template.spec.containers", "spec.template.spec.containers[*]",
				"spec.template.spec.containers[0].name", "spec.template.spec.containers[name=a].image",
			},
			[]string{
				"metadata.labels", "spec.replicas", "spec.template.metadata.labels.chart", "spec.template.metadata.annotations",
				"spec.template.spec.containers[name=proxy]", "spec.template.spec.containers[*].resources",
				"spec.template.spec.containers[*].env[*]",
			},
		},
		{"Service", []string{"spec.ports[*].port"}, []string{"spec.selector", "spec.clusterIP"}},
		{"ClusterRole", nil, []string{"rules"}},
		{"RoleBinding", []string{"roleRef"}, []string{"subjects"}},
		{"CustomResourceDefinition", []string{"spec", "spec.versions"}, []string{"spec.preserveUnknownFields"}},
		{"Widget", []string{"apiVersion"}, []string{"spec.selector"}},
	} {
		for _, text := range slices.Concat(test.refused, test.allowed) {
			path, err := fieldpath.Parse(text, builtinKind(test.kind))
			if err != nil {
				t.Fatal(err)
			}
			if err := CheckOmit(builtinKind(test.kind), path); (err != nil) != slices.Contains(test.refused, text) {
				t.Errorf("%s %s: got %v", test.kind, text, err)
			}
		}
	}
}
