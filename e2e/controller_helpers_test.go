//go:build e2e

package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/driftrules/driftrules/e2e/process"
	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

// JSONPath templates for an Application.
const (
	controllerRecord  = `{.metadata.annotations.driftrules\.io/managed}`
	controllerEntries = "{.spec.ignoreDifferences}"
)

const selectsNothing = "version: 1\n"

// argoCDNamespace is held by the scenario whose controller watches it: another would take its entries off.
var argoCDNamespace sync.Mutex

// An installation is manifests/controller in one namespace, with a mounted rules file.
type installation struct {
	t          *testing.T
	s          *scenario.Scenario
	kubeconfig string
	versions   int
}

func installBesideArgoCD(t *testing.T, s *scenario.Scenario, rules string) *installation {
	t.Helper()
	argoCDNamespace.Lock()
	t.Cleanup(argoCDNamespace.Unlock)
	return installController(t, s, stack.Namespace, rules)
}

// installController applies the example. The stack has no kubelet, so start stands in for one.
func installController(t *testing.T, s *scenario.Scenario, namespace, rules string) *installation {
	t.Helper()
	example, err := filepath.Rel(filepath.Join(s.Dir, "install"), projectFile(t, "examples/controller"))
	if err != nil {
		t.Fatal(err)
	}
	s.Write("install/kustomization.yaml", fmt.Sprintf("{namespace: %s, resources: [%q]}", namespace, example))
	if result := s.Exits(0, "kubectl", "apply", "--namespace", namespace, "--kustomize", "install"); result.Stderr != "" {
		t.Errorf("installing drew warnings:\n%s", result.Stderr)
	}
	i := &installation{t: t, s: s, kubeconfig: s.KubeconfigFor(namespace, "driftrules-controller")}
	i.setRules(rules)
	i.must(os.Symlink("..data/driftrules.yaml", filepath.Join(s.Dir, "mount/driftrules.yaml")))
	return i
}

func (i *installation) must(err error) {
	i.t.Helper()
	if err != nil {
		i.t.Fatal(err)
	}
}

// setRules changes the file as the kubelet changes a mounted ConfigMap: by swapping a symlink to its folder.
func (i *installation) setRules(rules string) {
	i.t.Helper()
	i.versions++
	mount, version := filepath.Join(i.s.Dir, "mount"), fmt.Sprint("..", i.versions)
	i.s.Write(filepath.Join("mount", version, "driftrules.yaml"), rules)
	i.must(os.Symlink(version, filepath.Join(mount, "..data_tmp")))
	i.must(os.Rename(filepath.Join(mount, "..data_tmp"), filepath.Join(mount, "..data")))
	i.must(os.RemoveAll(filepath.Join(mount, fmt.Sprint("..", i.versions-1))))
}

func (i *installation) args(more ...string) []string {
	return append([]string{"controller", "--kubeconfig", i.kubeconfig}, more...)
}

// A replica is a running controller that has only its ServiceAccount's rights.
type replica struct {
	*stack.Server
	s               *scenario.Scenario
	metrics, health string
}

func (i *installation) start(flags ...string) *replica {
	i.t.Helper()
	r := &replica{s: i.s, metrics: i.freeAddress(), health: i.freeAddress()}
	flags = append(flags, "-r", "mount/driftrules.yaml", "--metrics-bind-address", r.metrics, "--health-probe-bind-address", r.health)
	cmd := i.s.Command("driftrules", i.args(flags...)...)
	cmd.Env = append(cmd.Env, "ARGOCD_AUTH_TOKEN="+i.s.Stack.Token)
	r.Server = i.s.Start("controller", cmd)
	i.t.Cleanup(func() {
		if strings.Contains(r.Log(), "forbidden") || strings.Contains(r.Log(), i.s.Stack.Token) {
			i.t.Errorf("the controller lacks a right, or logged its token:\n%s", r.Log())
		}
	})
	return r
}

func (i *installation) freeAddress() string {
	i.t.Helper()
	address, err := process.FreeAddress()
	i.must(err)
	return address.String()
}

// wantLog waits for a line that holds text.
func (r *replica) wantLog(text string) {
	r.s.Await("the controller's log", func() error {
		if !strings.Contains(r.Log(), r.s.Expand(text)) {
			return r.unlessExited(fmt.Errorf("it does not have %q", text))
		}
		return nil
	})
}

// wantMetric waits for a line, such as "driftrules_rules_valid 1".
func (r *replica) wantMetric(line string) { r.wantPage(r.metrics+"/metrics", "\n"+line+"\n") }

func (r *replica) wantReady() {
	r.wantPage(r.health+"/healthz", "ok")
	r.wantPage(r.health+"/readyz", "ok")
}

func (r *replica) wantPage(address, text string) {
	r.s.Await(address, func() error {
		page, err := fetchPage(address)
		if err == nil && !strings.Contains(page, text) {
			err = fmt.Errorf("it lacks %q", text)
		}
		return r.unlessExited(err)
	})
}

func (r *replica) unlessExited(err error) error {
	if err != nil && r.Exited() {
		return stack.Final(err)
	}
	return err
}

func fetchPage(address string) (string, error) {
	response, err := http.Get("http://" + address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

// wantAppField waits until a JSONPath template prints want for the Application.
func wantAppField(s *scenario.Scenario, app *scenario.App, template, want string) {
	s.Await(template+" of "+app.Name, func() error {
		if got := app.Field(template); got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

// wantRecorded waits until the Application has the controller's annotation, and returns its spec and that.
func wantRecorded(s *scenario.Scenario, app *scenario.App) (state string) {
	s.Await("the record on "+app.Name, func() error {
		if state = app.Field("{.spec}" + controllerRecord); !strings.Contains(state, `{"version":1,`) {
			return fmt.Errorf("got %s", state)
		}
		return nil
	})
	return state
}

// controllerEvents returns the messages of the controller's Events on an Application, with one reason or, for "", any.
func controllerEvents(s *scenario.Scenario, namespace, app, reason string) []string {
	selector := "source=driftrules,involvedObject.name=" + app
	if reason != "" {
		selector += ",reason=" + reason
	}
	text := s.Kubectl("get", "events", "--namespace", namespace, "--field-selector", selector,
		`--output=jsonpath={range .items[*]}{.message}{"\t"}{end}`)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\t' })
}

// wantEvent waits for exactly one Event with this reason, and returns its message.
func wantEvent(s *scenario.Scenario, namespace, app, reason string) string {
	var messages []string
	s.Await("an Event on "+app, func() error {
		if messages = controllerEvents(s, namespace, app, reason); len(messages) != 1 {
			return fmt.Errorf("want one for %s, got %q", reason, messages)
		}
		return nil
	})
	return messages[0]
}
