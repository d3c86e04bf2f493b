//go:build e2e

package e2e_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

const (
	passwordSecret = `
apiVersion: v1
kind: Secret
metadata:
  name: login
stringData: {password: hunter1}
`
	// scalingRules cover what driftWeb does.
	scalingRules = `
version: 1
rules:
  - {name: scaled, target: {kind: Deployment}, paths: [spec.replicas]}
  - {name: resized, target: {kind: Deployment}, managers: [kubectl-set]}
  - {name: idle, target: {kind: Deployment}, paths: [spec.paused]}
`
	cpuField = "spec.template.spec.containers[name=app].resources.requests.cpu"
)

func driftWeb(s *scenario.Scenario) {
	s.Patch("deployment/web", "spec: {replicas: 7}")
	s.Kubectl("set", "resources", "deployment/web", "--containers=app", "--requests=cpu=250m")
}

// wantReport holds JSON reports against lines such as "Deployment/web drifted", "Deployment/web spec.replicas ~rule"
// and "unused rule", in any order. Synced objects have no line of their own.
func wantReport(t *testing.T, result scenario.Result, want ...string) {
	t.Helper()
	var got []string
	for decoder := json.NewDecoder(strings.NewReader(result.Stdout)); decoder.More(); {
		var report struct {
			UnusedRules []string
			Objects     []struct {
				Kind, Name, Status string
				Changes            []struct{ Field, IgnoredBy string }
			}
		}
		if err := decoder.Decode(&report); err != nil {
			t.Fatalf("%v in %s", err, result)
		}
		for _, object := range report.Objects {
			name := object.Kind + "/" + object.Name + " "
			if object.Status != "synced" {
				got = append(got, name+object.Status)
			}
			for _, change := range object.Changes {
				got = append(got, strings.TrimSuffix(name+change.Field+" ~"+change.IgnoredBy, " ~"))
			}
		}
		for _, rule := range report.UnusedRules {
			got = append(got, "unused "+rule)
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) ||
		strings.Contains(result.String(), "hunter") || strings.Contains(result.String(), "aHVudGVy") {
		t.Fatalf("got %q, want %q and no Secret value, from %s", got, want, result)
	}
}

func TestDiffTriesRulesBeforeTheyAreStored(t *testing.T) {
	for name, options := range map[string][]scenario.Option{"client": nil, "server": {scenario.ServerSide}} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t, scenario.VersionDependent)
			app := s.Deploy(scenario.Files{"web.yaml": webDeployment, "login.yaml": passwordSecret}, options...)
			driftWeb(s)
			s.Patch("secret/login", "stringData: {password: hunter2}")
			app.WantOutOfSync("Deployment/web", "Secret/login")
			rules := s.Write("candidate.yaml", scalingRules)
			live := s.Write("live.yaml", s.Kubectl("get", "deployments,secrets", "-o", "yaml", "--show-managed-fields"))
			secret := []string{"Secret/login drifted", "Secret/login data.password"}
			hidden := append([]string{
				"Deployment/web spec.replicas ~scaled", "Deployment/web " + cpuField + " ~resized", "unused idle",
			}, secret...)
			for _, input := range [][]string{
				{"--app", app.Name}, {"--app", "argocd/" + app.Name, "--grpc-web"},
				{app.Source()}, {app.Source(), "-n", "$NS", "--live", live},
			} {
				args := append([]string{"diff", "-o", "json"}, input...)
				wantReport(t, s.Exits(1, "driftrules", args...),
					append([]string{"Deployment/web drifted", "Deployment/web spec.replicas", "Deployment/web " + cpuField}, secret...)...)
				wantReport(t, s.Exits(1, "driftrules", append(args, "-r", rules)...), hidden...)
			}

			// Argo CD does what diff has foretold.
			app.Ignore(scalingRules)
			app.WantOutOfSync("Secret/login")
			wantReport(t, s.Exits(1, "driftrules", "diff", "--app", app.Name, "-o", "json", "-r", rules), hidden...)
			wantReport(t, s.Exits(1, "driftrules", "diff", "--app", app.Name, "-o", "json"),
				append([]string{
					"Deployment/web spec.replicas ~spec.ignoreDifferences", "Deployment/web " + cpuField + " ~spec.ignoreDifferences",
				}, secret...)...)
		})
	}
}

func TestDiffFindsMissingAndExtra(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment, "other.yaml": settingsConfigMap})
	app.WantSynced()
	wantReport(t, s.Exits(0, "driftrules", "diff", "--app", app.Name, "-o", "json"))
	app.Commit(scenario.Files{"other.yaml": webService})
	app.WantOutOfSync("ConfigMap/settings", "Service/web")
	live := s.Write("live.yaml", s.Kubectl("get", "deployments,configmaps,replicasets", "-o", "yaml"))
	for _, input := range [][]string{{"--app", app.Name}, {app.Source(), "-n", "$NS", "--live", live}} {
		wantReport(t, s.Exits(1, "driftrules", append([]string{"diff", "-o", "json"}, input...)...),
			"ConfigMap/settings extra", "Service/web missing")
	}
	wantReport(t, s.Exits(1, "driftrules", "diff", app.Source(), "-o", "json"), "Service/web missing")
}

func TestDiffAndSuggestForAll(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	deploy := func(name string) *scenario.App {
		files := scenario.Files{"settings.yaml": edit(settingsConfigMap, "settings", name)}
		return s.Deploy(files, scenario.Named("$NS-"+name), scenario.Labelled("fleet", s.Namespace))
	}
	a, b := deploy("a"), deploy("b")
	s.Patch("configmap/a", "data: {leader: pod-1}", "--field-manager=elector")
	s.Patch("configmap/b", "data: {leader: pod-2}", "--field-manager=elector")
	a.WantOutOfSync("ConfigMap/a")
	b.WantOutOfSync("ConfigMap/b")

	suggested := s.Output("driftrules", "suggest", "--all", "-l", "fleet=$NS")
	if strings.Count(suggested, "select:") != 1 || !strings.Contains(suggested, "labelSelector: fleet=") ||
		strings.Count(suggested, "target:") != 1 {
		t.Errorf("want one block by label, with one rule:\n%s", suggested)
	}
	s.Write("suggested.yaml", suggested)
	s.Exits(0, "driftrules", "diff", "--all", "-l", "fleet=$NS", "-r", "suggested.yaml")

	a.Patch("spec: {source: {path: absent}}")
	s.Await("a ComparisonError", func() error {
		if !strings.Contains(a.Field("{.status.conditions}"), "ComparisonError") {
			return errors.New("there is none")
		}
		return nil
	})
	result := s.Exits(2, "driftrules", "diff", "--all", "-l", "fleet=$NS", "-o", "json")
	wantReport(t, result, "ConfigMap/b drifted", "ConfigMap/b data.leader")
	if !strings.Contains(result.Stderr, a.Name) || !strings.Contains(result.Stdout, "ComparisonError") {
		t.Errorf("the failure is not reported: %s", result)
	}
}

func TestCompareAsDiffProgram(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment, "settings.yaml": settingsConfigMap})
	driftWeb(s)
	app.Commit(scenario.Files{
		"settings.yaml": edit(settingsConfigMap, ", colour: blue", ""), "login.yaml": passwordSecret, "service.yaml": webService,
	})
	app.WantOutOfSync("ConfigMap/settings", "Deployment/web", "Secret/login", "Service/web")
	rules := s.Write("compare.yaml", scalingRules)
	run := func(code int, program string, args ...string) scenario.Result {
		t.Helper()
		cmd := s.Command(program, args...)
		cmd.Env = append(cmd.Env, "KUBECTL_EXTERNAL_DIFF=driftrules compare --output=json", "DRIFTRULES_FILE="+rules)
		result := s.Run(cmd)
		if result.Code != code {
			t.Fatalf("%s: want exit code %d, got %s", program, code, result)
		}
		return result
	}
	s.Output("driftrules", "version") // builds it onto the PATH
	hidden := []string{"Deployment/web spec.replicas ~scaled", "Deployment/web " + cpuField + " ~resized"}
	want := append([]string{
		"ConfigMap/settings drifted", "ConfigMap/settings data.colour", "Secret/login missing", "Service/web missing",
	}, hidden...)

	// argocd prints a heading above each object.
	result := run(1, "argocd", "app", "diff", app.Name)
	lines := slices.DeleteFunc(strings.Split(result.Stdout, "\n"), func(line string) bool { return strings.HasPrefix(line, "=====") })
	result.Stdout = strings.Join(lines, "\n")
	wantReport(t, result, want...)

	wantReport(t, run(1, "kubectl", "diff", "--show-managed-fields", "-f", app.Source()), want...)
	wantReport(t, run(0, "kubectl", "diff", "--show-managed-fields", "-f", app.Source()+"/web.yaml"), hidden...)
}

func TestDiffNamesTheCause(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"settings.yaml": settingsConfigMap})
	app.WantSynced()
	wantOneLine := func(cause string, args ...string) {
		t.Helper()
		result := s.Exits(2, "driftrules", append([]string{"diff"}, args...)...)
		if !strings.Contains(result.Stderr, cause) || strings.Count(result.Stderr, "\n") != 1 || result.Stdout != "" {
			t.Errorf("%v: want one line with %q, got %s", args, cause, result)
		}
	}

	// A login from the environment alone, as in CI.
	cmd := s.Command("driftrules", "diff", "--app", app.Name)
	cmd.Env = append(cmd.Env, "HOME="+s.Dir,
		"ARGOCD_SERVER="+s.Stack.Address, "ARGOCD_AUTH_TOKEN="+s.Stack.Token, "ARGOCD_OPTS=--plaintext --grpc-web")
	if result := s.Run(cmd); result.Code != 0 || result.Stderr != "" {
		t.Errorf("logged in by the environment: %s", result)
	}

	s.Output("argocd", "proj", "create", "$NS")
	s.Output("argocd", "proj", "role", "create", "$NS", "nobody")
	newToken := func(flags ...string) string {
		args := append([]string{"proj", "role", "create-token", "$NS", "nobody", "--token-only"}, flags...)
		return "--auth-token=" + strings.TrimSpace(s.Output("argocd", args...))
	}
	powerless, brief := newToken(), newToken("--expires-in=1s")
	for token, cause := range map[string]string{powerless: "permission denied", brief: "the token has expired"} {
		s.Await(cause, func() error {
			if result := s.Exits(2, "driftrules", "diff", "--app", app.Name, token); !strings.Contains(result.Stderr, cause) {
				return errors.New(result.Stderr)
			}
			return nil
		})
	}
	proxy := s.ProxyArgoCD()
	proxy.Cut()
	for _, transport := range []string{"--grpc-web=false", "--grpc-web"} {
		wantOneLine("cannot reach Argo CD at "+proxy.Address, "--app", app.Name, "--server", proxy.Address, transport)
		wantOneLine("the token has expired", "--all", brief, transport)
		wantOneLine("permission denied", "--app", app.Name, powerless, transport)
		wantOneLine(`no such Application: "absent"`, "--app", "absent", transport)
	}
	wantOneLine("applications, get", "--all", powerless)
	wantOneLine("no Application matches", "--all", "-l", "fleet=$NS")

	s.Kubectl("create", "serviceaccount", "nobody")
	wantOneLine("permission denied", app.Source(), "--kubeconfig", s.KubeconfigFor("$NS", "nobody"))
	refused, err := s.Stack.WriteKubeconfig(s.Namespace+"-refused", "wrong")
	if err != nil {
		t.Fatal(err)
	}
	wantOneLine("not logged in to the cluster", app.Source(), "--kubeconfig", refused)
	closed := s.Write("closed.yaml",
		"{clusters: [{name: c, cluster: {server: 'http://"+proxy.Address+"'}}], contexts: [{name: c, context: {cluster: c}}]}")
	wantOneLine("cannot reach the cluster", app.Source(), "--kubeconfig", closed, "--context", "c")
}
