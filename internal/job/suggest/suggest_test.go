package suggest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

// sides marks, as <desired|live>, where the two copies of a manifest differ.
var sides = regexp.MustCompile(`<([^<>|]*)\|([^<>|]*)>`)

func appOf(t testing.TB, manifests string) *compare.App {
	t.Helper()
	desired, live := sides.ReplaceAllString(manifests, "$1"), sides.ReplaceAllString(manifests, "$2")
	return compare.FromManifests(testutil.Objects(t, desired), testutil.Objects(t, live), "demo")
}

func suggestFor(t testing.TB, existing string, apps ...*compare.App) (string, *rules.File) {
	t.Helper()
	return suggestIn(t, Fleet{}, existing, apps...)
}

func suggestIn(t testing.TB, fleet Fleet, existing string, apps ...*compare.App) (string, *rules.File) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := rules.Parse("existing", []byte("version: 1\n"+existing))
	must(err)
	suggester, err := New(file)
	must(err)
	fleet.Studies = make([]*Study, len(apps))
	for i, app := range apps {
		fleet.Studies[i], err = suggester.Study(t.Context(), app)
		must(err)
	}
	suggestion, err := suggester.Suggest(fleet, Destination{AsBlocks: apps[0].OneOfMany, joinsOwnRules: !apps[0].OneOfMany})
	must(err)
	text, err := suggestion.Document()
	must(err)
	suggested, err := rules.Parse("suggested", text)
	must(err)
	return string(text), suggested
}

// brief gives each preset by its name, and each rule as "NAME: PATH... =DEFAULTSTO".
func brief(set rules.Set) []string {
	var lines []string
	for _, rule := range set.Rules {
		line := rule.Preset
		if line == "" {
			line = strings.TrimPrefix(rule.Target.Namespace+"/"+rule.Target.Name, "/") + ": " + strings.Join(rule.Paths, " ")
			if rule.DefaultsTo != nil {
				line += " =" + string(rule.DefaultsTo)
			}
		}
		if len(lines) == 0 || lines[len(lines)-1] != line {
			lines = append(lines, line)
		}
	}
	return lines
}

func widget(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}

func deployment(metadata, spec, pod string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, %s}, "+
		"spec: {template: {spec: {%s}}, %s}}\n", metadata, pod, spec)
}

func rbac(kind, content string) string {
	return fmt.Sprintf("---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: r}, %s}\n", kind, content)
}

func TestSuggestions(t *testing.T) {
	const autoscaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, " +
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n"
	for name, test := range map[string]struct {
		existing, manifests string
		want                []string
		says                string
	}{
		"no drift": {manifests: widget("w", "a: 1"), says: "no drift"},
		"a preset first": {
			manifests: deployment("", "replicas: <2|7>", "") + autoscaler, want: []string{"autoscaled-replicas"},
		},
		"no preset that cannot help": {
			manifests: deployment("", "replicas: <2|7>", ""), want: []string{"web: spec.replicas"}, says: "desired 2, live 7",
		},
		"no preset that would hide an image": {
			manifests: deployment("labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}", "replicas: <2|7>",
				"containers: [{name: a, image: <a|b>}]"),
			want: []string{"web: spec.replicas"}, says: "an image",
		},
		"only what is to be added": {
			existing: "rules: [{paths: [spec.a]}]", manifests: widget("w", "a: <1|2>, b: <1|2>"), want: []string{"w: spec.b"},
		},
		"a dropped zero value": {
			manifests: widget("w", "a: 1, <paused: false|>"), says: "any other value in the cluster",
		},
		"an item by content, and none of its list's defaults": {
			manifests: widget("w", "routes: [{host: a, weight: <1|5>}, {host: b, weight: 1, <|port: 80>}]"),
			want:      []string{"w: spec.routes[host=a].weight"}, says: "frozen-list",
		},
		"every item, where nothing tells them apart": {
			manifests: widget("w", "routes: [{weight: <1|5>}, {weight: 1}]"), want: []string{"w: spec.routes[*].weight"},
		},
		"an added item": {
			manifests: widget("w", "routes: [{host: a}, <|{host: b}>]"), want: []string{"w: spec.routes[host=b]"},
			says: "ServerSideDiff=true",
		},
		"what Respect refuses": {
			existing: "onSync: keep", manifests: widget("w", "a: <1|2>, routes: [{host: a, weight: <1|5>}]"),
			want: []string{"w: spec.a"}, says: "would be refused (frozen-list)",
		},
		"one rule for the same": {
			manifests: widget("a", "k: <1|2>") + widget("b", "k: <1|3>") + widget("c", "k: 1"), want: []string{"(a|b): spec.k"},
		},
		"one name in two namespaces": {
			manifests: widget("w, namespace: one", "k: <1|2>") + widget("w, namespace: two", "k: 1"), want: []string{"one/w: spec.k"},
		},
		"awkward text": {
			manifests: widget("'a*b'", `"x\n# *": <"1\nrules: []"|2>`), want: []string{`(a\*b): spec["x\n# \*"]`},
		},
		"a change in Git": {
			manifests: widget(`w, annotations: {<|kubectl.kubernetes.io/last-applied-configuration: `+
				`'{"apiVersion":"example.com/v1","kind":"Widget","spec":{"k":1}}'>}`, "k: <2|1>"),
			says: "Git has changed since the last sync",
		},
		"a missing object": {manifests: widget("w", "") + "<" + widget("new", "") + "|>", says: "Widget demo/new: missing"},
	} {
		t.Run(name, func(t *testing.T) {
			text, file := suggestFor(t, test.existing, appOf(t, test.manifests))
			if difference := cmp.Diff(test.want, brief(file.Set)); difference != "" || !strings.Contains(text, test.says) {
				t.Errorf("-want +got:\n%s\nand want %q in:\n%s", difference, test.says, text)
			}
		})
	}
}

func TestNeverHidden(t *testing.T) {
	for _, manifests := range []string{
		deployment("", "", "initContainers: [{name: a, image: <a|b>}]"),
		deployment("", "", "containers: [{name: a, command: [<a|b>], args: [<a|>]}]"),
		deployment("", "", "containers: [{name: a, livenessProbe: {<exec: {command: [a]}|>}}]"),
		deployment("", "", "containers: [{name: a, securityContext: {capabilities: {drop: [<ALL|>]}}}]"),
		deployment("", "", "containers: [{name: a}, <{name: b, image: b}|>]"),
		deployment("", "", "containers: [<{name: a, image: a}, {name: b, image: b}|{name: b, image: b}, {name: a, image: a}>]"),
		deployment("", "", "<securityContext: {runAsNonRoot: true}|>"),
		deployment("", "", "hostNetwork: <false|true>, serviceAccountName: <a|b>"),
		deployment("", "", "volumes: [{name: v, <hostPath: {path: /a}|hostPath: {path: /}>}]"),
		widget("w", "image: {tag: <a|b>}, sidecarImage: <a|b>"),
		widget("w", "steps: [{k: a}, <|{run: {command: [sh]}}>]"),
		widget("w", "steps: [{image: a}, <|{k: 1}>]"),
		widget("w", "pod: <{deep: [{securityContext: {a: 1}}]}|text>"),
		widget("w", "params: [{key: image.tag, value: <a|b>}], set: [image.tag=<a|b>], values: 'image: <a|b>'"),
		widget("w", "hosts: [<{h: a}, {h: b}|{h: c}, {h: b}, {h: a}>]"),
		widget("w", "groups: [<{h: [a, b]}, {h: [c, d]}|{h: [d, c]}, {h: [b, a]}>]"),
		widget("w", "links: [{url: x}, <|{url: 'https://h/z'}>]"),
		widget("w", `a: <"true"|true>, b: <tcp|TCP>, c: "2024-01-01T<01:00:00+01:00|00:00:00Z>", d: '{"a":< |>1}'`),
		"{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {path: <a|b>}}}",
		"{apiVersion: v1, kind: ConfigMap, data: {a: b, <login: 'yes'|>}, metadata: {name: a, <|managedFields: " +
			`[{manager: kubectl-edit, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:a": {}}}}]>}}`,
		rbac("Role", "rules: [{verbs: [<get|'*'>]}]"),
		rbac("ClusterRole", "rules: [<|{verbs: ['*']}>], <|aggregationRule: {clusterRoleSelectors: []}>"),
		rbac("ClusterRole", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {k: <a|b>}}]}"),
		rbac("RoleBinding", "subjects: [{kind: User, name: a}, <|{kind: User, name: b}>], roleRef: {name: <view|admin>}"),
		"{apiVersion: v1, kind: Namespace, metadata: {name: ns, labels: {pod-security.kubernetes.io/enforce: <restricted|privileged>}}}",
		"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: v}, " +
			"webhooks: [{name: a, failurePolicy: <Fail|Ignore>}]}",
	} {
		if text, file := suggestFor(t, "", appOf(t, manifests)); len(file.Rules) > 0 || !strings.Contains(text, "Left visible") {
			t.Errorf("%s\ngives:\n%s", manifests, text)
		}
	}
}

func TestSameDriftIsOneBlock(t *testing.T) {
	var apps []*compare.App
	for _, app := range [][2]string{
		{"a", widget("a-w", "k: <1|2>") + widget("x", "m: <1|2>") + widget("z", "m: 1")},
		{"b", widget("b-w", "k: <1|3>")},
		{"c", widget("c-w", "k: 1")},
		{"d", widget("z", "m: <1|2>")},
	} {
		one := appOf(t, app[1])
		one.Name, one.Title, one.OneOfMany = app[0], app[0], true
		apps = append(apps, one)
	}
	text, file := suggestFor(t, "", apps...)
	// One rule for x and z would also cover the z of a, which has not drifted.
	for app, want := range map[string][]string{
		"a": {"(a-w|b-w): spec.k", "x: spec.m"}, "b": {"(a-w|b-w): spec.k"}, "c": nil, "d": {"z: spec.m"},
	} {
		set, err := file.For(rules.Application{Name: app})
		if got := brief(set); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s gets %v (%v), want %v", app, got, err, want)
		}
	}
	if len(file.Applications) != 4 {
		t.Errorf("want three blocks with rules, and one with onSync, in:\n%s", text)
	}
}

func TestSelect(t *testing.T) {
	// Each app is "NAMESPACE/NAME LABELS", with ! in front if it has drifted.
	for _, test := range []struct {
		apps  []string
		fleet Fleet
		want  string
	}{
		{apps: []string{"!x/a env=prod,tier=web", "!x/b env=prod,tier=web", "x/c env=prod"}, want: "{labelSelector: tier=web}"},
		{apps: []string{"!x/a tier=web", "!x/b tier=web", "x/c tier=web"}, want: "{name: (a|b)}"},
		{apps: []string{"!x/a tier=web", "!x/b tier=db"}, want: "{name: (a|b)}"},
		{apps: []string{"!x/a tier=web", "x/b tier=db"}, want: "{name: a}"},
		{apps: []string{"!x/a tier=web", "z/a tier=web"}, want: "{name: a, namespace: x}"},
		{apps: []string{"!x/a tier=web", "!x/b tier=web"}, fleet: Fleet{Incomplete: true}, want: "{name: (a|b)}"},
		{apps: []string{"!x/a a=b,env=prod", "!x/b a=b,env=prod"}, fleet: Fleet{Selector: "env=prod"}, want: "{labelSelector: env=prod}"},
		{
			apps:  []string{"!x/a env=prod,tier=web", "!x/b env=prod,tier=web", "x/c env=prod"},
			fleet: Fleet{Selector: "env=prod", Projects: []string{"shop"}}, want: "{project: shop, labelSelector: 'env=prod,tier=web'}",
		},
	} {
		var apps []*compare.App
		for _, text := range test.apps {
			text, drifted := strings.CutPrefix(text, "!")
			app := appOf(t, widget("w", map[bool]string{true: "k: <1|2>"}[drifted]))
			title, selector, _ := strings.Cut(text, " ")
			app.Namespace, app.Name, _ = strings.Cut(title, "/")
			app.Labels, _ = labels.ConvertSelectorToLabelsMap(selector)
			app.Title, app.Project, app.OneOfMany = app.Name, "shop", true
			apps = append(apps, app)
		}
		text, file := suggestIn(t, test.fleet, "", apps...)
		if len(file.Applications) != 1 || !strings.Contains(text, "select: "+test.want) {
			t.Errorf("%v: want one block for %s in:\n%s", test.apps, test.want, text)
		}
	}
}

func TestOnSync(t *testing.T) {
	scaled := deployment("", "replicas: <2|7>", "")
	for name, test := range map[string]struct {
		existing, manifests, option string
		want                        rules.OnSync
	}{
		"a sync would undo a controller's work": {manifests: scaled, want: rules.Keep},
		"the file has it":                       {manifests: scaled, existing: "onSync: keep"},
		"the file says otherwise":               {manifests: scaled, existing: "onSync: overwrite"},
		"the Application has it":                {manifests: scaled, option: "RespectIgnoreDifferences=true"},
		"the Application says otherwise":        {manifests: scaled, option: "RespectIgnoreDifferences=false"},
		"a check refuses":                       {manifests: widget("w", "routes: [{host: a, weight: <1|5>}]")},
		"a check refuses for an existing rule": {
			manifests: scaled + widget("w", "routes: [{weight: 1}]"),
			existing:  "rules: [{target: {kind: Widget}, paths: ['spec.routes[*].weight']}]",
		},
	} {
		app := appOf(t, test.manifests)
		app.SyncOptions = strings.Fields(test.option)
		text, file := suggestFor(t, test.existing, app)
		namesCheck := strings.Contains(text, "fails the check")
		if len(file.Rules) != 1 || file.OnSync != test.want || namesCheck != strings.HasPrefix(name, "a check") {
			t.Errorf("%s: want one rule and onSync %q in:\n%s", name, test.want, text)
		}
	}
}

func TestNames(t *testing.T) {
	_, file := suggestFor(t, "rules: [{name: a-k, paths: [spec.other]}]", appOf(t,
		widget("a", "k: <1|2>")+widget("b", "m: <1|2>")+widget("c", "m: <1|2>")+widget("d", "tuning: {p: <1|2>, q: <1|2>}")+
			deployment("", "", "containers: [{name: app, env: [{name: LOG_LEVEL, value: <a|b>}]}]")+
			widget("e, annotations: {example.com/Owner: <a|b>}", "")))
	var names []string
	for _, rule := range file.Rules {
		names = append(names, rule.Name)
	}
	slices.Sort(names)
	if want := []string{"a-k-2", "d-tuning", "e-owner", "web-log-level", "widget-m"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

// Every value below that must not reach the file holds "sesame", or is 918273.
func TestNoCredentialReachesTheFile(t *testing.T) {
	for _, manifests := range []string{
		deployment("", "", "containers: [{name: a, env: [{name: URL, value: <none|'postgres://app:sesame@db'>}]}]"),
		deployment("", "", "containers: [{name: a, env: [{name: PIN, value: <sesame|'918273'>}]}]"),
		deployment("", "", "containers: [{name: a, args: [<|--token=sesame>], command: [<a|sesame>]}]"),
		deployment("annotations: {hook: <none|'https://hooks.example.com/sesame'>}", "", ""),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {config: <none|'password: sesame'>}}",
		widget("w", "pin: <1|918273>, login: <none|{user: a, word: sesame}>"),
		widget("w", "name: <a|'app:sesame@db'>, hosts: [a, <|sesame>]"),
		widget("w", "headers: [{value: a}, <|{value: Bearer sesame}>]"),
		widget("w", "clients: [{key: a}, <|{key: sesame}>]"),
		widget("w", "clients: [{url: 'https://sesame@a', weight: <1|2>}, {url: b, weight: 1}]"),
		widget("w", "clients: [{apiToken: sesame, weight: <1|2>}, {apiToken: b, weight: 1}]"),
		widget("w", "clients: [<{key: sesame1}, {key: sesame2}|{key: sesame2}, {key: sesame1}>]"),
	} {
		text, file := suggestFor(t, "", appOf(t, manifests))
		if strings.Contains(text, "sesame") || strings.Contains(text, "918273") || len(file.Rules) == 0 &&
			!strings.Contains(text, "Left visible") {
			t.Errorf("%s\ngives:\n%s", manifests, text)
		}
	}
}

// BenchmarkSuggestKeys grows the drifted keys of one ConfigMap.
func BenchmarkSuggestKeys(b *testing.B) {
	testutil.ReportGrowth(b, 150, func(size int) func() {
		var keys strings.Builder
		for i := range size {
			fmt.Fprintf(&keys, "key%d: <old|new>, ", i)
		}
		app := appOf(b, "{apiVersion: v1, kind: ConfigMap, metadata: {name: texts}, data: {"+keys.String()+"}}")
		return func() {
			if text, file := suggestFor(b, "", app); len(file.Rules) != 1 || len(file.Rules[0].Paths) != size {
				b.Fatal(text)
			}
		}
	})
}
