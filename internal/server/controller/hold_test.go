package controller

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
)

const (
	replicasRule = "{name: replicas, target: {kind: Deployment}, paths: [spec.replicas]}"
	pausedRule   = "{name: paused, target: {kind: Deployment}, paths: [spec.paused]}"
	pausedEntry  = "{group: apps, kind: Deployment, jsonPointers: [/spec/paused]}"
)

var devApps = []string{"a", "b", "c"}

func envBlock(env, rules string) string {
	return fmt.Sprintf("{select: {labelSelector: env=%s}, onSync: keep, rules: [%s]}", env, rules)
}

func blocks(list ...string) string { return "applications: [" + strings.Join(list, ", ") + "]" }

// newFleet returns three Applications with the label env=dev, whose replicas are kept.
func newFleet(t *testing.T, limit *int, moreBlocks ...string) *bench {
	var apps []client.Object
	for _, name := range devApps {
		app := application(t, "")
		app.SetName(name)
		app.SetLabels(map[string]string{"env": "dev"})
		apps = append(apps, app)
	}
	b := newBench(t, "", apps...)
	b.limit = limit
	b.restart()
	b.apply(blocks(append(moreBlocks, envBlock("dev", replicasRule))...))
	b.wantFleet(keptReplicas, 0)
	return b
}

// apply puts rules in force, and lets each Application have the pass that follows its own patch too.
func (b *bench) apply(content string) {
	b.file = parseRules(b.t, content)
	b.reconcileFleet()
}

func (b *bench) reconcileFleet() {
	for _, name := range devApps {
		b.reconcile(name)
		b.reconcile(name)
	}
}

func (b *bench) wantFleet(spec string, holds float64) {
	b.t.Helper()
	for _, name := range devApps {
		wantSpec(b.t, b.get(name), spec)
	}
	if got := valueOf(b.t, b.metrics.applications.WithLabelValues(string(held))); got != holds {
		b.t.Errorf("%v Applications are held, want %v", got, holds)
	}
}

func (b *bench) wantEvent(reason, part string) {
	b.t.Helper()
	var messages []string
	for _, event := range b.events() {
		if messages = append(messages, event.Message); event.Reason == reason && strings.Contains(event.Message, part) {
			return
		}
	}
	b.t.Errorf("no Event %s has %q: %q", reason, part, messages)
}

func TestTypoRemovesNothing(t *testing.T) {
	b := newFleet(t, nil)
	version := b.get("a").GetResourceVersion()
	b.apply(blocks(envBlock("dve", replicasRule)))
	b.wantFleet(keptReplicas, 3)
	b.wantEvent("RemovalHeld", "the removal of the entries of replicas and RespectIgnoreDifferences=true is held back: driftrules.yaml:1:")
	b.wantEvent("RemovalHeld", "select {labelSelector: env=dve} matches no Application")

	b.apply(blocks(envBlock("dve", replicasRule+", "+pausedRule)))
	b.wantFleet(keptReplicas, 3)
	b.restart()
	b.reconcileFleet()
	b.wantFleet(keptReplicas, 3)

	b.apply(blocks(envBlock("dev", replicasRule)))
	b.wantFleet(keptReplicas, 0)
	if got := b.get("a").GetResourceVersion(); got != version {
		t.Errorf("the Application was written to")
	}
}

func TestAllowEndsAHold(t *testing.T) {
	b := newFleet(t, new(2))
	typo := blocks(strings.Replace(envBlock("dve", replicasRule), "onSync", "allow: [no-application], onSync", 1))
	b.apply(typo)
	b.wantFleet(keptReplicas, 3)
	b.wantEvent("RemovalHeld", "held back: the rules would take entries from 3 of the Applications, more than --max-removals 2")
	b.restart()
	b.reconcileFleet()
	b.wantFleet(keptReplicas, 3)

	b.apply(blocks(envBlock("dve", replicasRule)) + ", allow: [mass-removal]")
	b.wantFleet(keptReplicas, 3)
	b.apply(typo + ", allow: [mass-removal]")
	b.wantFleet("", 0)
	if annotations := b.get("a").GetAnnotations(); len(annotations) > 0 {
		t.Errorf("annotations are left: %v", annotations)
	}
}

func TestAdditionsGoOnDuringAHold(t *testing.T) {
	b := newFleet(t, new(0))
	b.apply(blocks(envBlock("dev", pausedRule)))
	b.wantFleet("ignoreDifferences: [$ENTRY, "+pausedEntry+"], $RESPECT", 3)
	if got := valueOf(t, b.metrics.patches); got != 6 {
		t.Errorf("%v patches, want two for each Application", got)
	}
	b.restart()
	b.apply(blocks(envBlock("dev", pausedRule)) + ", allow: [mass-removal]")
	b.wantFleet("ignoreDifferences: ["+pausedEntry+"], $RESPECT", 0)
	b.wantEvent("Updated", "; added for the rules: paused")
	b.wantEvent("Updated", "; removed for the rules: replicas")
}

func TestAdditionIsCheckedAgainstKeptRespect(t *testing.T) {
	b := newFleet(t, new(0))
	b.apply(blocks("{select: {name: '*'}, rules: [{target: {kind: Deployment}, paths: [metadata.managedFields]}]}"))
	b.wantFleet(keptReplicas, 3)
	b.wantEvent("RemovalHeld", "additions wait too")
}

func TestWhatIsNoRemoval(t *testing.T) {
	const both = "{group: apps, kind: Deployment, jsonPointers: [/spec/replicas, /spec/paused]}"
	for rule, want := range map[string]string{
		replicasRule + ", " + pausedRule:                     both,
		"{target: {kind: Deployment}, paths: [spec]}":        "{group: apps, kind: Deployment, jsonPointers: [/spec]}",
		"{target: {group: apps}, paths: [/spec/replicas]}":   "{group: apps, kind: '*', jsonPointers: [/spec/replicas]}",
		strings.Replace(replicasRule, "replicas", "size", 1): "$ENTRY",
	} {
		b := newFleet(t, new(0))
		b.apply(blocks(envBlock("dev", rule)))
		b.wantFleet("ignoreDifferences: ["+want+"], $RESPECT", 0)
	}
}

func TestLosingOnlyRespectIsARemoval(t *testing.T) {
	b := newFleet(t, new(2))
	b.apply(blocks(strings.Replace(envBlock("dev", replicasRule), "keep", "overwrite", 1)))
	b.wantFleet(keptReplicas, 3)
}

func TestRemovalWithinTheLimitPasses(t *testing.T) {
	b := newFleet(t, new(3))
	b.apply("")
	b.wantFleet("", 0)
}

func TestOldUnmatchedSelectHoldsNothing(t *testing.T) {
	future := envBlock("future", pausedRule)
	b := newFleet(t, nil, future)
	b.apply(blocks(future))
	b.wantFleet("", 0)
}

func TestRemovalThatNoEditCausesPasses(t *testing.T) {
	b := newFleet(t, new(0))
	b.edit("a", `{"metadata": {"labels": null}}`)
	b.reconcileFleet()
	wantSpec(t, b.get("a"), "")

	b.apply(blocks(envBlock("dve", replicasRule)))
	b.edit("b", `{"metadata": {"labels": null}}`)
	b.reconcileFleet()
	wantSpec(t, b.get("b"), "")
	wantSpec(t, b.get("c"), keptReplicas)
}

func TestHoldEndsOnceTheSelectMatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newFleet(t, nil)
		b.apply(blocks(envBlock("test", replicasRule)))
		b.edit("a", `{"metadata": {"labels": {"env": "test"}}}`)
		time.Sleep(b.reconcile("b").RequeueAfter + time.Millisecond)
		b.reconcileFleet()
		wantSpec(t, b.get("a"), keptReplicas)
		wantSpec(t, b.get("b"), "")
	})
}

// The Applications that are still selected may lose entries too, and only Argo CD's manifests can tell.
func TestOutageEndsNoHold(t *testing.T) {
	b := newFleet(t, new(2))
	b.restart()
	b.argoCD = unreachableArgoCD(t)
	b.apply(blocks("{select: {name: '(b|c)'}, onSync: keep}"))
	b.wantFleet(keptReplicas, 1)
	b.wantEvent("RemovalHeld", "until Argo CD gives their manifests")
}

func unreachableArgoCD(t *testing.T) *argoCD {
	t.Setenv("ARGOCD_CONFIG_DIR", t.TempDir())
	api := live.NewClient(live.ClientOptions{Server: "127.0.0.1:0", PlainText: true, GRPCWeb: true})
	t.Cleanup(api.Close)
	return &argoCD{client: api, errors: newMetrics(nil).argoErrors}
}

func TestRunningControllerNamesRulesThatAreNotRecorded(t *testing.T) {
	b := newFleet(t, nil)
	b.edit("a", `{"metadata": {"annotations": {"`+managed.RulesAnnotation+`": null}}}`)
	b.file = parseRules(t, "")
	b.reconcile("a")
	b.wantEvent("Updated", "; removed for the rules: replicas")
}

func TestNamespaceThatIsNotServed(t *testing.T) {
	const seen = "status: {controllerNamespace: argocd}"
	for _, test := range []struct {
		namespace, status string
		err               error
		want              bool
	}{
		{"team", "", live.ErrNotFound, true},
		{"team", seen, live.ErrNotFound, true},
		{"team", "", live.ErrPermission, true},
		{"team", seen, live.ErrPermission, false},
		{"team", "", live.ErrUnreachable, false},
		{"argocd", "", live.ErrPermission, false},
	} {
		app := parseObject(t, "{kind: Application, metadata: {namespace: "+test.namespace+"}, "+test.status+"}")
		if got := isNotServed(app, &argoapp.Settings{Namespace: "argocd"}, test.err); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
