//go:build e2e

package e2e_test

import (
	_ "embed"
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/internal/base/argoversion"
)

var (
	differentialSeed    = flag.Uint64("differential.seed", 1, "the seed of TestDifferential")
	differentialObjects = flag.Int("differential.objects", 13, "the objects in each Application of TestDifferential")
	differentialRounds  = flag.Int("differential.rounds", 1, "how often TestDifferential edits them")

	//go:embed testdata/differential-kinds.yaml
	differentialKinds string
	//go:embed testdata/differential-crds.yaml
	differentialCRDs string
)

// otherManager makes the edits in the cluster.
const otherManager = "operator"

// TestDifferential draws objects, edits them in Git and in the cluster, and holds diff to Argo CD's verdict on each.
func TestDifferential(t *testing.T) {
	for name, options := range map[string][]scenario.Option{
		"client-side":              nil,
		"structured-merge":         {scenario.ServerSide},
		"server-side":              {scenario.ServerSide, scenario.ServerSideDiff},
		"server-side-client-apply": {scenario.ServerSideDiff},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t, scenario.VersionDependent)
			isServerSide := strings.HasPrefix(name, "server-side")
			if isServerSide && !s.ArgoCDVersion().Has(argoversion.ServerSideShowsRemovals) {
				t.Skip("this release fails a whole server-side diff when Git deletes a field of a list item")
			}
			d := newDifferential(t, s, options)
			d.inputs = []*differentialInput{
				{name: "offline", args: []string{"--live", "live.yaml", "--crds", "crds.yaml"}},
				{name: "offline, without the CRDs", args: []string{"--live", "live.yaml"}, mayLackSchema: true},
			}
			if isServerSide {
				d.inputs = append(d.inputs, &differentialInput{name: "with a real dry run", args: []string{"--dry-run-on-server"}})
			}
			for round := range *differentialRounds {
				if round > 0 {
					d.app.Sync()
				}
				d.edit()
				d.compare()
			}
			for _, input := range d.inputs {
				t.Logf("%s: %d of %d verdicts agree (Argo CD shows %d as Synced)", input.name, input.agreed, d.verdicts, d.synced)
			}
		})
	}
}

type differential struct {
	*drawer
	s      *scenario.Scenario
	app    *scenario.App
	drawn  []drawnObject
	inputs []*differentialInput
	// verdicts counts Argo CD's, and synced those of them that say so.
	verdicts, synced int
}

// A differentialInput is one way to run diff.
type differentialInput struct {
	name string
	args []string
	// mayLackSchema lets a verdict be wrong if it says that it lacks the schema.
	mayLackSchema bool
	agreed        int
}

func installDifferentialCRDs(s *scenario.Scenario) {
	s.Kubectl("create", "--filename", s.Write("crds.yaml", differentialCRDs))
	s.Kubectl("wait", "--for=condition=Established", "--filename", "crds.yaml")
}

func newDifferential(t *testing.T, s *scenario.Scenario, options []scenario.Option) *differential {
	t.Helper()
	installDifferentialCRDs(s)
	d := &differential{drawer: newDrawer(t, *differentialSeed, s.Expand(differentialKinds)), s: s}
	d.drawn = d.objects(*differentialObjects)
	d.app = s.Deploy(d.files(), options...)
	return d
}

func (d *differential) files() scenario.Files {
	files := scenario.Files{}
	for _, o := range d.drawn {
		files[o.name+".json"] = d.json(d.manifest(o))
	}
	return files
}

// edit changes about half of the objects in the cluster and a third in Git, and gives a third of them an entry.
func (d *differential) edit() {
	var entries []any
	for _, o := range d.drawn {
		for range d.IntN(4) - 1 {
			live, err := d.client(o).Get(d.t.Context(), o.name, metav1.GetOptions{})
			d.must(err)
			_, err = d.client(o).Update(d.t.Context(), d.patched(live, d.drawer.edit(o)), metav1.UpdateOptions{FieldManager: otherManager})
			d.must(err)
		}
		if d.IntN(3) == 0 {
			maps.Copy(o.values, d.drawer.edit(o))
		}
		if d.IntN(3) == 0 {
			entries = append(entries, d.entry(o, otherManager))
		}
	}
	d.app.Commit(d.files())
	d.app.Patch("spec: {ignoreDifferences: " + d.json(entries) + "}")
}

func (d *differential) client(o drawnObject) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(d.manifest(o).GroupVersionKind())
	return d.s.Stack.Client.Resource(resource).Namespace(d.s.Namespace)
}

func (d *differential) compare() {
	want := d.app.Verdicts()
	live := map[string]string{}
	for _, o := range d.drawn {
		object, err := d.client(o).Get(d.t.Context(), o.name, metav1.GetOptions{})
		d.must(err)
		live[o.name] = d.json(object)
		if d.verdicts++; want[object.GetKind()+"/"+o.name] {
			d.synced++
		}
	}
	d.s.Write("live.yaml", "---\n"+strings.Join(slices.Collect(maps.Values(live)), "\n---\n"))
	d.s.Write("application.yaml", d.s.Kubectl("get", "application", d.app.Name, "--namespace=argocd", "--output=yaml"))
	files := d.files()
	for _, input := range d.inputs {
		result := d.s.Run(d.s.Command("driftrules", slices.Concat([]string{"diff", d.app.Source(), "-o", "json",
			"--application", "application.yaml", "--argocd-version", d.s.ArgoCDVersion().String()}, input.args)...))
		var report struct {
			Objects []struct {
				Kind, Name, Status string
				NoSchema           bool
				Changes            json.RawMessage
			}
		}
		if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || len(report.Objects) != len(want) {
			d.t.Errorf("%s: want %d verdicts, got %d and %s", input.name, len(want), len(report.Objects), result.Stderr)
		}
		for _, o := range report.Objects {
			if want[o.Kind+"/"+o.Name] == (o.Status == "synced") {
				input.agreed++
			} else if !o.NoSchema || !input.mayLackSchema {
				d.t.Errorf("%s: unlike Argo CD, diff says that %s/%s is %s\nchanges: %s\nGit: %s\nlive: %s\nentry: %s", input.name,
					o.Kind, o.Name, o.Status, d.json(o.Changes), files[o.Name+".json"], live[o.Name],
					d.app.Field(`{.spec.ignoreDifferences[?(@.name=="`+o.Name+`")]}`))
			}
		}
	}
}
