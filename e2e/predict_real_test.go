//go:build e2e

package e2e_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/testutil"
)

var (
	predictInputs   = flag.String("predict.inputs", "", "for TestPredictRealInput, a folder of charts, and of folders with crds/ and examples/")
	predictStrategy = flag.String("predict.strategy", "client-side", "the strategy of TestPredictRealInput")
)

// TestPredictRealInput holds predict to what Argo CD shows after a first sync of other projects' manifests. They have
// cluster-wide names, so a run has one strategy.
func TestPredictRealInput(t *testing.T) {
	if *predictInputs == "" {
		t.Skip("make predict-differential INPUTS=FOLDER runs it")
	}
	inputs, err := os.ReadDir(*predictInputs)
	testutil.Must(t, err)
	for _, input := range inputs {
		t.Run(input.Name(), func(t *testing.T) {
			r := realInput{T: t, s: scenario.New(t)}
			dir := filepath.Join(*predictInputs, input.Name())
			if _, err := os.Stat(filepath.Join(dir, "Chart.yaml")); err == nil {
				r.chart(dir)
			} else {
				r.operator(dir)
			}
		})
	}
}

type realInput struct {
	*testing.T
	s *scenario.Scenario
}

// chart gives Argo CD one render to sync, and another to compare with.
func (r realInput) chart(dir string) {
	rules := r.s.Write("none.yaml", "version: 1")
	render := func() scenario.Files {
		return r.files(harmless(testutil.Objects(r, r.s.Output("driftrules", "render", dir, "-n", "$NS", "-r", rules))))
	}
	r.check("chart", render(), render(), dir)
}

// operator deploys the CRDs, and then the examples.
func (r realInput) operator(dir string) {
	crds := slices.DeleteFunc(harmless(r.read(filepath.Join(dir, "crds"))), func(object *unstructured.Unstructured) bool {
		return object.GetKind() != kube.CRD.Kind
	})
	files := r.files(crds)
	r.check("crds", files, nil, "repo/$NS-crds")
	r.s.Kubectl("apply", "--server-side", "--force-conflicts", "--filename", "repo/$NS-crds") // some are too large for client-side apply
	r.s.Kubectl("wait", "--for=condition=Established", "--filename", "repo/$NS-crds")

	// One kind that the cluster lacks would stop the whole sync.
	served := apiserver.New(crds)
	var examples []*unstructured.Unstructured
	for i, object := range harmless(r.read(filepath.Join(dir, "examples"))) {
		kind := object.GroupVersionKind()
		if _, err := served.Parser(kind, nil, r.s.ArgoCDVersion()); err != nil || !served.Knows(kind) || object.GetKind() == "Namespace" ||
			kube.IsBuiltin(kind.GroupKind()) && kind.Version != "v1" && kind.Version != "v2" {
			continue
		}
		unstructured.RemoveNestedField(object.Object, "metadata", "namespace")
		object.SetName(fmt.Sprintf("%.20s-%d", r.s.Namespace, i))
		examples = append(examples, object)
	}
	r.check("examples", r.files(examples), nil, "repo/$NS-examples", "--crds", "repo/$NS-crds")
}

// read passes over what is no manifest, as a snippet of the docs may not be.
func (r realInput) read(dir string) (objects []*unstructured.Unstructured) {
	testutil.Must(r, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if data, readErr := os.ReadFile(path); readErr == nil && filepath.Ext(path) == ".yaml" {
			found, _ := kube.ParseObjects(path, data, settings.DefaultLimits())
			objects = append(objects, found...)
		}
		return err
	}))
	return objects
}

// harmless leaves out what would make the stack dial out, wait for a pod, or refuse other objects.
func harmless(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		unstructured.RemoveNestedField(object.Object, "spec", "conversion")
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			delete(webhook.(map[string]any), "rules")
		}
		kind := object.GroupVersionKind().GroupKind()
		return object.GetAnnotations()["helm.sh/hook"] != "" || kind.Group == "argoproj.io" && strings.HasPrefix(kind.Kind, "App") ||
			kind == schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"} || strings.HasSuffix(kind.Kind, "PolicyBinding")
	})
}

func (r realInput) files(objects []*unstructured.Unstructured) scenario.Files {
	files := scenario.Files{}
	for i, object := range objects {
		text, err := object.MarshalJSON()
		testutil.Must(r, err)
		files[fmt.Sprintf("%03d.json", i)] = string(text)
	}
	return files
}

// schemaFault is in the refusals that predict is to foresee. The others come from validation and admission.
var schemaFault = regexp.MustCompile(`not declared in schema|must be of type|failed to create typed patch|cannot unmarshal|annotations: Too long`)

// check syncs some files, commits the later ones if there are any, and compares Argo CD's verdicts with predict's.
func (r realInput) check(name string, files, later scenario.Files, input ...string) {
	options := []scenario.Option{scenario.Named("$NS-" + name)}
	options = append(options, map[string][]scenario.Option{
		"structured-merge": {scenario.ServerSide}, "server-side": {scenario.ServerSide, scenario.ServerSideDiff},
	}[*predictStrategy]...)
	app := r.s.Create(files, options...)
	result := r.s.Run(r.s.Command("driftrules", slices.Concat([]string{"predict", "-o", "json", "-n", "$NS", "--strategy", *predictStrategy,
		"--argocd-version", r.s.ArgoCDVersion().String()}, input)...))
	var report struct {
		Objects []struct {
			Kind, Name, Status, Message string
			Changes                     []struct{ Field, Cause string }
		}
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || result.Code > 1 {
		r.Errorf("predict has failed: %s", result.Stderr)
	}

	_ = app.TrySync() // each object has a result of its own
	var results []struct{ Kind, Name, Status, Message string }
	testutil.Must(r, json.Unmarshal([]byte(app.Field("{.status.operationState.syncResult.resources}")), &results))
	refusals, wasTried := map[string]string{}, map[string]bool{}
	for _, result := range results {
		if wasTried[result.Kind+"/"+result.Name] = true; result.Status == "SyncFailed" {
			refusals[result.Kind+"/"+result.Name] = result.Message
		}
	}
	if later != nil {
		app.Commit(later)
	}
	synced, counts := app.Verdicts(), map[string]int{}
	for _, o := range report.Objects {
		id, want := o.Kind+"/"+o.Name, "drifted"
		isSynced, isDeployed := synced[id]
		switch {
		case !isDeployed || !wasTried[id]:
			want = "not deployed"
		case schemaFault.MatchString(refusals[id]):
			want = "rejected"
		case refusals[id] != "":
			want = "invalid"
		case isSynced:
			want = "synced"
		}
		// No other controller runs here, so what is only likely does not happen.
		got := strings.Replace(o.Status, "likely", "synced", 1)
		if counts[want]++; got == want || want == "not deployed" || want == "invalid" {
			continue
		}
		mistake := "misses"
		if want == "synced" {
			mistake = "false alarms"
		}
		counts[mistake]++
		r.Errorf("%s is %s, but predict says %s: %v %s\n%s", id, want, o.Status, o.Changes, o.Message, refusals[id])
		if want == "drifted" {
			r.Log(r.s.Run(r.s.Command("driftrules", "diff", "--app", app.Name)).Stdout)
		}
	}
	r.Logf("%s, %s: %d objects, %v", name, *predictStrategy, len(report.Objects), counts)
}
