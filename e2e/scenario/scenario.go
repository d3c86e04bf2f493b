//go:build e2e

package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftrules/driftrules/e2e/stack"
)

// Scenario is one test's share of the stack: a namespace, a folder and a Git repository.
type Scenario struct {
	Stack *stack.ArgoCD
	// Namespace is unique in the run, so it also serves in the names of Applications and cluster-scoped objects.
	Namespace string
	// Dir is the working directory of the scenario's commands.
	Dir string
	// Repo is the work tree of the Git repository, at Dir/repo.
	Repo string
	// Kubeconfig is an administrator's, and names Namespace.
	Kubeconfig string

	t        *testing.T
	alone    bool
	revision string
	// defaults is the path of the rules file whose defaults are in argocd-cm, if any.
	defaults string
}

// Files maps slash-separated paths to their contents.
type Files map[string]string

var (
	count    atomic.Int32
	notAName = regexp.MustCompile(`[^a-z0-9]+`)
)

// A Trait says something about a scenario.
type Trait int

// VersionDependent marks a scenario whose outcome rests on Argo CD's version. Under -short no other scenario runs.
const VersionDependent Trait = 1

// New starts a scenario that runs in parallel with others.
func New(t *testing.T, traits ...Trait) *Scenario {
	t.Helper()
	t.Parallel()
	return start(t, traits)
}

// Alone starts a scenario that changes what all share, such as argocd-cm or the sidecar.
// No other runs meanwhile, provided that no parent of t is parallel.
func Alone(t *testing.T, traits ...Trait) *Scenario {
	t.Helper()
	s := start(t, traits)
	s.alone = true
	return s
}

func start(t *testing.T, traits []Trait) *Scenario {
	t.Helper()
	if testing.Short() && !slices.Contains(traits, VersionDependent) {
		t.Skip("does not depend on Argo CD's version")
	}
	argoCD, err := sharedStack()
	if err != nil {
		t.Fatal(err)
	}
	name := notAName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	s := &Scenario{Stack: argoCD, t: t, Namespace: fmt.Sprintf("%.30s-%03d", name, count.Add(1))}
	s.Dir = filepath.Join(argoCD.Dir, "scenarios", s.Namespace)
	s.Repo = filepath.Join(s.Dir, "repo")
	s.must(os.MkdirAll(s.Repo, 0o755))
	s.Kubeconfig, err = argoCD.WriteKubeconfig(s.Namespace, argoCD.Config.BearerToken)
	s.must(err)
	t.Cleanup(s.showLogs)

	s.Kubectl("create", "namespace", s.Namespace)
	s.git("init", "--quiet")
	return s
}

func (s *Scenario) showLogs() {
	if !s.t.Failed() {
		return
	}
	for _, server := range s.Stack.Servers() {
		if lines := server.Tail(s.Namespace); lines != "" {
			s.t.Logf("%s, on %s:\n%s", server.Name, s.Namespace, lines)
		}
	}
}

func (s *Scenario) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Scenario) mustBeAlone() {
	s.t.Helper()
	if !s.alone {
		s.t.Fatal("this would disturb other scenarios: start with scenario.Alone")
	}
}

// Expand replaces $NS and $REPO.
func (s *Scenario) Expand(text string) string {
	return strings.NewReplacer("$NS", s.Namespace, "$REPO", "file://"+s.Repo).Replace(text)
}

// Await calls check until it returns nil.
func (s *Scenario) Await(what string, check func() error) {
	s.t.Helper()
	s.must(s.Stack.Await(what, check))
}

// Write writes a file under Dir, and returns its absolute path.
func (s *Scenario) Write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(s.Expand(content)), 0o644))
	return path
}

// Commit writes files into the repository, and commits them with any other change to its work tree.
func (s *Scenario) Commit(files Files) {
	s.t.Helper()
	for name, content := range files {
		s.Write(filepath.Join("repo", name), content)
	}
	s.git("add", "--all")
	s.git("-c", "user.name=e2e", "-c", "user.email=e2e@example.com", "commit", "--quiet", "--allow-empty", "--message=Change")
	s.revision = strings.TrimSpace(s.git("rev-parse", "HEAD"))
}

func (s *Scenario) git(args ...string) string {
	s.t.Helper()
	return s.Output("git", append([]string{"-C", s.Repo}, args...)...)
}
