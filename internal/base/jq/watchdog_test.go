package jq

import "testing"

func TestWatchdog(t *testing.T) {
	object := map[string]any{"spec": map[string]any{"replicas": int64(1), "template": map[string]any{"replicas": int64(2)}}}
	for expression, want := range map[string]bool{
		".spec | recurse(.template; . != null) | .replicas": true,
		".spec | recurse(.replicas[]) ":                     true, // with an error
		".spec | recurse(.template) | .replicas":            false,
		"def f: f; f":                                       false,
		"def f: (f | .a); f":                                false,
		`.[last("a" | recurse(. + .))]`:                     false,
		".[[range(infinite)] | length]":                     false,
	} {
		var watchdog Watchdog
		for range 2 {
			if !MayNotEnd(expression) || watchdog.Ends(expression, object) != want {
				t.Errorf("%s: want it to end: %v", expression, want)
			}
		}
	}
}

func TestEndlessOnOneObjectOnly(t *testing.T) {
	const expression = "select(.loop) | recurse(.template)"
	var watchdog Watchdog
	if watchdog.Ends(expression, map[string]any{"loop": true}) || !watchdog.Ends(expression, map[string]any{"loop": false}) {
		t.Error("want it to end on the second object alone")
	}
}
