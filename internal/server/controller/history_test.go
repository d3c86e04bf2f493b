package controller

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
)

func TestFirstWriteWaitsForARefresh(t *testing.T) {
	const refresh = "argocd.argoproj.io/refresh"
	for _, test := range []struct {
		annotations map[string]string
		want        time.Duration
	}{
		{nil, 0},
		{map[string]string{refresh: "hard"}, longestRefreshWait},
		{map[string]string{refresh: "normal", "argocd.argoproj.io/hydrate": "normal"}, longestRefreshWait},
		{map[string]string{refresh: "hard", "team": "shop"}, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			h, app := newHistory(""), application(t, "")
			app.SetAnnotations(test.annotations)
			first := h.waitForRefresh(app)
			time.Sleep(time.Minute)
			if later := h.waitForRefresh(app); first != test.want || later != 0 {
				t.Errorf("%v: it waits %s, and a minute later %s", test.annotations, first, later)
			}
		})
	}
}

func TestLostRecord(t *testing.T) {
	d, err := step(t, parseRules(t, block("onSync: keep, rules: [$RULE]")), application(t, ""), noAPI)
	must(t, err)
	h := newHistory("")
	h.wrote(d.change)

	for name, test := range map[string]struct {
		spec        string
		annotations map[string]string
		after       time.Duration
		want        bool
	}{
		"wiped":                    {keptReplicas, nil, time.Second, true},
		"wiped, and asked again":   {"$RESPECT", map[string]string{"argocd.argoproj.io/refresh": "hard"}, time.Second, true},
		"still there":              {keptReplicas, map[string]string{managed.Annotation: d.change.Record}, time.Second, false},
		"deleted alone":            {keptReplicas, map[string]string{"team": "shop"}, time.Second, false},
		"deleted much later":       {keptReplicas, nil, time.Hour, false},
		"reverted with the fields": {"", nil, time.Second, false},
	} {
		app := application(t, test.spec)
		app.SetAnnotations(test.annotations)
		h.writtenAt = time.Now().Add(-test.after)
		change, err := h.lostRecord(app)
		must(t, err)
		if got := change.Patch != nil; got != test.want || got && (change.Record != d.change.Record || !change.Adds()) {
			t.Errorf("%s: got %+v", name, change)
		}
	}
}
