package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/job/audit"
)

//go:embed page
var pageFiles embed.FS

// An auditPage is what page/audit.html shows.
type auditPage struct {
	*audit.Report
	Subject string
	Time    time.Time
	Totals  auditTotals
	Map     heatMap

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// AuditHTML writes one page that loads nothing. The subject says which Applications were audited.
func AuditHTML(w io.Writer, r *audit.Report, subject string, at time.Time) error {
	page, err := template.New("audit.html").Funcs(template.FuncMap{
		"count": count, "byUrgency": byUrgency, "statusOf": statusOf, "errorCount": errorCount, "inState": audit.InState,
		"groupDead": groupDead, "overridesOf": overridesOf, "entryEffect": entryEffect, "someOf": someOf, "kindsOf": kindsOf,
		"values": valuesOf, "cureText": cureText,
	}).Parse(pageFile("audit.html"))
	if err != nil {
		return err
	}
	script := pageFile("audit.js")
	hash := sha256.Sum256([]byte(script))
	var out strings.Builder
	err = page.Execute(&out, auditPage{
		Report: r, Subject: subject, Time: at.UTC(), Totals: totalsOf(r), Map: newHeatMap(r.Applications),
		Style: template.CSS(pageFile("audit.css")), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, Printable(out.String()))
	return err
}

// pageFile undoes what Git on Windows does to line ends.
func pageFile(name string) string {
	text, _ := pageFiles.ReadFile("page/" + name) // it is embedded
	return strings.ReplaceAll(string(text), "\r", "")
}

type changeValues struct{ Desired, Live string }

func valuesOf(change compare.Change) (v changeValues) {
	v.Desired, v.Live = change.Excerpts()
	return v
}

func cureText(drift audit.Drift) string {
	return strings.Join(cureLines(compare.Change{Cures: drift.Cures}), "\n")
}

// kindsOf returns the kinds in which an Application has changes, with spaces between them.
func kindsOf(app audit.Application) string {
	kinds := map[string]bool{}
	for _, object := range app.Objects {
		kinds[object.Kind] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(kinds)), " ")
}

// A heatMap counts changes by project and kind. Each axis has the busiest first, and one last place for all the rest.
type heatMap struct {
	Kinds []string
	Rows  []heatRow
	// AllProjects and AllKinds are for the filters, in order of name.
	AllProjects, AllKinds []string
}

type heatRow struct {
	Project string
	Cells   []heatCell
}

// A heatCell has an empty Project or Kind where it stands for the rest.
type heatCell struct {
	Project, Kind string
	audit.Tally
	Findings int
	most     *int
}

const (
	mapProjects = 20
	mapKinds    = 10
	heatLevels  = 4
)

func newHeatMap(apps []audit.Application) heatMap {
	byProject, byKind := map[string]int{}, map[string]int{}
	for _, app := range apps {
		byProject[app.Project] += len(app.Objects)
		for _, object := range app.Objects {
			byKind[object.Kind]++
		}
	}
	m := heatMap{
		Kinds:       busiest(byKind, mapKinds),
		AllProjects: slices.Sorted(maps.Keys(byProject)), AllKinds: slices.Sorted(maps.Keys(byKind)),
	}
	projects, most := busiest(byProject, mapProjects), 0
	for _, project := range projects {
		row := heatRow{Project: project}
		for _, kind := range m.Kinds {
			row.Cells = append(row.Cells, heatCell{Project: project, Kind: kind, most: &most})
		}
		m.Rows = append(m.Rows, row)
	}
	cellOf := func(project, kind string) *heatCell {
		return &m.Rows[placeOf(projects, project)].Cells[placeOf(m.Kinds, kind)]
	}
	for _, app := range apps {
		for _, object := range app.Objects {
			cell := cellOf(app.Project, object.Kind)
			cell.Add(object)
			most = max(most, cell.Visible, cell.Hidden)
		}
		for _, finding := range app.Findings {
			cellOf(app.Project, finding.Kind).Findings++
		}
	}
	return m
}

// busiest returns at most limit names. If there are more, the last is "".
func busiest(counts map[string]int, limit int) []string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(names) > limit {
		return append(names[:limit-1], "")
	}
	return names
}

func placeOf(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return len(names) - 1
}

// Level grades a count against the map's largest, from 0 for none. The scale is logarithmic, so that one huge cell
// does not fade all others.
func (c heatCell) Level(n int) int {
	return int(math.Ceil(heatLevels * (math.Log1p(float64(n)) / math.Log1p(float64(max(*c.most, heatLevels))))))
}
