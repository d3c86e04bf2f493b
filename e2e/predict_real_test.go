//go:build e2e

package e2e_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/testutil"
)

var (
	predictInputs     = flag.String("predict.inputs", "", "for TestPredictRealInput: charts, and folders with crds/ and examples/")
	predictServerSide = flag.Bool("predict.server-side", false, "have TestPredictRealInput use server-side apply")
	predictExamples   = flag.Int("predict.examples", 1000, "how many of each operator's examples TestPredictRealInput takes")
)

// TestPredictRealInput holds predict to what Argo CD shows after a first sync of other projects' manifests. They have
// cluster-wide names, so a run applies them in one way.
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
	r.s.Run(r.s.Command("kubectl", "create", "--validate=false", "--filename", "repo/$NS-crds")) // those too large for client-side apply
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
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(examples), reflect.Swapper(examples))
	r.check("examples", r.files(examples[:min(len(examples), *predictExamples)]), nil, "repo/$NS-examples", "--crds", "repo/$NS-crds")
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
var schemaFault = regexp.MustCompile(`not declared in schema|must be of type (string|integer|number|boolean|array|object)|` +
	`failed to create typed patch|cannot unmarshal|annotations: Too long`)

// A realStatus is what Argo CD says of an Application's objects.
type realStatus struct {
	Sync           struct{ Status string }
	Resources      []realResource
	Conditions     []struct{ Message string }
	OperationState struct {
		Message    string
		SyncResult struct{ Resources []realResource }
	}
}

type realResource struct{ Kind, Name, Status, Message string }

// request patches an Application, and waits until Argo CD is done with that. The scenarios' own requests wait for an idle
// controller, which these large apps never leave.
func (r realInput) request(app *scenario.App, patch string) (status realStatus) {
	client := r.s.Stack.Client.Resource(stack.Applications).Namespace(stack.Namespace)
	r.s.Await("Argo CD to take up "+patch, func() error {
		live, err := client.Patch(r.Context(), app.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		if err != nil {
			return err
		}
		if live.Object["operation"] != nil || live.GetAnnotations()["argocd.argoproj.io/refresh"] != "" {
			time.Sleep(2 * time.Second)
			// Each change wakes a controller that has missed the request.
			patch = fmt.Sprintf(`{"metadata": {"annotations": {"asked": "%d"}}}`, time.Now().Unix())
			return errors.New("it is still under way")
		}
		text, _ := json.Marshal(live.Object["status"]) // it has come from JSON
		return json.Unmarshal(text, &status)
	})
	return status
}

// check syncs some files, commits the later ones if there are any, and compares Argo CD's verdicts with predict's.
func (r realInput) check(name string, files, later scenario.Files, input ...string) {
	options, strategies, syncOptions := []scenario.Option{scenario.Named("$NS-" + name)}, []string{"client-side"}, "[]"
	if *predictServerSide {
		options, syncOptions = append(options, scenario.ServerSide), `["ServerSideApply=true"]`
		strategies = []string{"structured-merge", "server-side"}
	}
	app := r.s.Create(files, options...)
	sync := r.request(app, `{"operation": {"sync": {"syncOptions": `+syncOptions+`}}}`).OperationState
	results := map[string]realResource{}
	for _, result := range sync.SyncResult.Resources {
		results[result.Kind+"/"+result.Name] = result
	}
	if len(results) == 0 {
		r.Fatalf("nothing was synced: %s", sync.Message)
	}
	if later != nil {
		app.Commit(later)
	}
	for _, strategy := range strategies {
		refresh := fmt.Sprintf(`{"metadata": {"annotations": {"argocd.argoproj.io/refresh": "hard", `+
			`"argocd.argoproj.io/compare-options": "ServerSideDiff=%t"}}}`, strategy == "server-side")
		r.s.Await("Argo CD to see what it has synced", func() error {
			r.request(app, refresh)
			return r.checkSeen(app, results)
		})
		status := r.request(app, refresh)
		if status.Sync.Status == "Unknown" {
			r.Errorf("%s, %s: Argo CD cannot compare: %v", name, strategy, status.Conditions)
			continue
		}
		shown := map[string]string{}
		for _, resource := range status.Resources {
			shown[resource.Kind+"/"+resource.Name] = resource.Status
		}
		counts := r.tally(app, results, shown, append([]string{"--strategy", strategy}, input...))
		r.Logf("%s, %s: %v", name, strategy, counts)
	}
}

// checkSeen fails while Argo CD's cache of the cluster lacks a synced object. Each new CRD holds that cache up for seconds.
func (r realInput) checkSeen(app *scenario.App, results map[string]realResource) error {
	var resources struct {
		Items []struct{ Kind, Name, LiveState, TargetState string }
	}
	if err := r.s.Stack.Get("/api/v1/applications/"+app.Name+"/managed-resources", &resources); err != nil {
		return err
	}
	for _, item := range resources.Items {
		if id := item.Kind + "/" + item.Name; item.LiveState == "null" && results[id].Status == "Synced" {
			return fmt.Errorf("it has not seen %s", id)
		}
	}
	return nil
}

// tally counts Argo CD's verdicts, and predict's mistakes.
func (r realInput) tally(app *scenario.App, results map[string]realResource, shown map[string]string, args []string) map[string]int {
	result := r.s.Run(r.s.Command("driftrules",
		slices.Concat([]string{"predict", "-o", "json", "-n", "$NS", "--argocd-version", r.s.ArgoCDVersion().String()}, args)...))
	var report struct {
		Objects []struct {
			Kind, Name, Status, Message string
			Changes                     []struct{ Field, Cause string }
		}
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || result.Code > 1 {
		r.Errorf("predict has failed: %s", result.Stderr)
	}
	counts, unpredicted := map[string]int{}, maps.Clone(results)
	for _, o := range report.Objects {
		id, want := o.Kind+"/"+o.Name, "drifted"
		delete(unpredicted, id)
		switch {
		case results[id].Status == "":
			want = "not deployed"
		case results[id].Status == "SyncFailed" && schemaFault.MatchString(results[id].Message):
			want = "rejected"
		case results[id].Status == "SyncFailed":
			want = "invalid"
		case shown[id] == "Synced":
			want = "synced"
		}
		// No other controller runs here, so what is only likely does not happen.
		got := strings.Replace(o.Status, "likely", "synced", 1)
		if counts[want]++; got == want || want == "not deployed" || want == "invalid" {
			continue
		}
		counts[map[bool]string{true: "false alarms", false: "misses"}[want == "synced"]]++
		r.Errorf("%s is %s, but predict %v says %s: %v %s\n%s", id, want, args[:2], o.Status, o.Changes, o.Message, results[id].Message)
	}
	if len(unpredicted) > 0 {
		r.Errorf("there is no prediction for %v", slices.Sorted(maps.Keys(unpredicted)))
	}
	if counts["misses"] > 0 {
		r.Log(r.s.Run(r.s.Command("driftrules", "diff", "--app", app.Name)).Stdout)
	}
	return counts
}
