package controller

import (
	"testing"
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
		var m memory
		app, now := application(t, ""), time.Now()
		app.SetAnnotations(test.annotations)
		if first, later := m.waitForRefresh(app, now), m.waitForRefresh(app, now.Add(time.Minute)); first != test.want || later != 0 {
			t.Errorf("%v: it waits %s, and a minute later %s", test.annotations, first, later)
		}
	}
}

func TestLostRecord(t *testing.T) {
	const ours = "ignoreDifferences: [$ENTRY], $RESPECT"
	d, err := step(t, parseRules(t, block("onSync: keep, rules: [$RULE]")), application(t, ""), noAPI)
	must(t, err)
	var m memory
	now := time.Now()
	m.wrote(d.change, now)

	for name, test := range map[string]struct {
		spec        string
		annotations map[string]string
		after       time.Duration
		want        bool
	}{
		"wiped":                    {ours, nil, time.Second, true},
		"wiped, and asked again":   {"$RESPECT", map[string]string{"argocd.argoproj.io/refresh": "hard"}, time.Second, true},
		"still there":              {ours, map[string]string{managed.Annotation: d.change.Record}, time.Second, false},
		"deleted alone":            {ours, map[string]string{"team": "shop"}, time.Second, false},
		"deleted much later":       {ours, nil, time.Hour, false},
		"reverted with the fields": {"", nil, time.Second, false},
	} {
		app := application(t, test.spec)
		app.SetAnnotations(test.annotations)
		change, err := m.lostRecord(app, now.Add(test.after))
		must(t, err)
		if got := change.Patch != nil; got != test.want || got && (change.Record != d.change.Record || !change.Adds()) {
			t.Errorf("%s: got %+v", name, change)
		}
	}
}
