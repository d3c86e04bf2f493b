//go:build e2e

package e2e_test

import (
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

// One Application and one rules file go through compile --app, --write, the sidecar's render, diff and the controller.
func TestEveryFrontEndAgrees(t *testing.T) {
	const (
		handWritten = `{kind: "Servic?", jsonPointers: [/spec/externalIPs/0]}`
		refusal     = `error: the existing entry "/spec/externalIPs/0" for Servic?: it passes through the list spec.externalIPs`
		want        = `{ignoreDifferences: [` + handWritten + `, {group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}],
			syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}`
	)
	s := scenario.New(t)
	service := "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}], externalIPs: [192.0.2.1]}}"
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment, "service.yaml": service})
	app.Patch("spec: {ignoreDifferences: [" + handWritten + "]}")
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantOutOfSync("Deployment/web")
	s.Write("app.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: $NS}\n"+
		"spec:\n  ignoreDifferences:\n    - "+handWritten+"\n")

	compile := []string{"compile", "--app", app.Name, "-r", "rules.yaml"}
	write := []string{"compile", app.Source(), "--write", "app.yaml", "-r", "rules.yaml"}
	render := []string{"render", "app.yaml", "-r", "rules.yaml"}
	diff := []string{"diff", "--app", app.Name, "-r", "rules.yaml"}

	s.Write("rules.yaml", centralReplicas)
	install := installBesideArgoCD(t, s, centralReplicas)
	install.start("--server", s.Stack.Address, "--plaintext")
	said := map[string]string{"controller": wantEvent(s, stack.Namespace, app.Name, "RulesRefused")}
	for _, args := range [][]string{compile, write, render, diff} {
		said[strings.Join(args, " ")] = s.Exits(2, "driftrules", args...).Stderr
	}
	for name, text := range said {
		if !strings.Contains(text, refusal) || strings.Count(text, "error: ") != 1 {
			t.Errorf("%s does not refuse just the hand-written entry:\n%s", name, text)
		}
	}

	allowed := edit(centralReplicas, "onSync: keep", "onSync: keep\n    allow: [frozen-list]")
	s.Write("rules.yaml", allowed)
	wantSpec := func(name, object, want string) {
		t.Helper()
		var got, wanted struct {
			Spec struct {
				IgnoreDifferences []any
				SyncPolicy        struct{ SyncOptions []string }
			}
		}
		install.must(yaml.Unmarshal([]byte(object), &got))
		install.must(yaml.Unmarshal([]byte("spec: "+strings.Join(strings.Fields(want), " ")), &wanted))
		if !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s gives %+v, want %+v", name, got, wanted)
		}
	}
	wantSpec("compile --app", s.Output("driftrules", compile...), edit(want, handWritten+", ", ""))
	wantSpec("render", s.Output("driftrules", render...), want)
	s.Output("driftrules", write...)
	wantSpec("--write", s.Output("cat", "app.yaml"), want)
	if report := s.Output("driftrules", diff...); !strings.Contains(report, "spec.replicas  (ignored by rules.yaml:") {
		t.Errorf("diff does not hide the replicas:\n%s", report)
	}
	install.setRules(allowed)
	wantRecorded(s, app)
	wantSpec("the controller", "spec: "+app.Field("{.spec}"), want)
}
