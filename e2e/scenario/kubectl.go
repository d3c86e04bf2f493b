//go:build e2e

package scenario

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/e2e/stack"
)

// Kubectl runs kubectl in the scenario's namespace, and returns its standard output.
func (s *Scenario) Kubectl(args ...string) string {
	s.t.Helper()
	return s.Output("kubectl", args...)
}

// Patch changes an object, such as "deployment/web", with a JSON merge patch, which may be written in YAML.
func (s *Scenario) Patch(object, patch string, flags ...string) {
	s.t.Helper()
	// kubectl would take YAML that opens with a brace for JSON.
	text, err := yaml.YAMLToJSON([]byte(patch))
	s.must(err)
	s.Kubectl(append([]string{"patch", object, "--type=merge", "--patch", string(text)}, flags...)...)
}

// Field returns what a kubectl JSONPath template, such as "{.spec.replicas}", prints for a live object.
func (s *Scenario) Field(object, template string) string {
	s.t.Helper()
	return s.Kubectl("get", object, "--output=jsonpath="+template)
}

// WantField waits until Field gives want.
func (s *Scenario) WantField(object, template, want string) {
	s.t.Helper()
	s.Await(template+" of "+object, func() error {
		if got, want := s.Field(object, template), s.Expand(want); got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

// KubeconfigFor returns the path of a kubeconfig that has only the rights of an existing ServiceAccount.
func (s *Scenario) KubeconfigFor(namespace, serviceAccount string) string {
	s.t.Helper()
	token := s.Kubectl("create", "token", serviceAccount, "--namespace", namespace)
	path, err := s.Stack.WriteKubeconfig(s.Expand(namespace), strings.TrimSpace(token))
	s.must(err)
	return path
}

// inArgoCD is the flag that points kubectl at Argo CD's namespace.
const inArgoCD = "--namespace=" + stack.Namespace
