package editor_test

import (
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
)

func TestAddRules(t *testing.T) {
	const (
		own = "version: 1\n# harm\nonSync: keep\npresets:\n  - new\nrules:\n  # why\n  - name: new\n    paths:\n      - a\n"
		// The first block is new, and the second one is there.
		blocks = "version: 1\napplications:\n  - select: {name: b}\n    presets:\n      - new\n" +
			"  - select: {name: a}\n    onSync: keep\n    rules:\n      - name: new\n"
	)
	for name, test := range map[string]struct{ addition, layout string }{
		"lists": {own, `# mine
version: 1
+# harm
+onSync: keep

rules:
- name: old # beside
+# why
+- name: new
+  paths:
+    - a

# about presets
~presets: [old] # beside
+presets: [old, new] # beside
`},
		"new keys after a list that grows": {own, `version: 1
onSync: keep
rules:
    - name: old
+    # why
+    - name: new
+      paths:
+        - a
+presets:
+  - new
# the end
`},
		"blocks": {blocks, `version: 1
---
version: 1
applications:
  - select:
      name: a
+    onSync: keep
    presets: [old]
+    rules:
+      - name: new
+  - select: {name: b}
+    presets:
+      - new
`},
		"JSON":           {"version: 1\nrules:\n  - a\n", "{\"version\": 1}\n+---\n+version: 1\n+rules:\n+  - a\n"},
		"an anchor":      {"rules:\n  - a\n", "rules: &r\n  - b\ndefaults: *r\n+---\n+rules:\n+  - a\n"},
		"a flow list":    {"version: 1\nrules:\n  - a: b\n", "version: 1\nrules: []\n+---\n+version: 1\n+rules:\n+  - a: b\n"},
		"only a comment": {"version: 1\n", "# mine\n+version: 1\n"},
	} {
		l := readLayout(name, test.layout)
		for saving, save := range savings {
			t.Run(name+"/"+saving, func(t *testing.T) {
				file, _ := gitops.Parse("f.yaml", []byte(save(l.before)), settings.DefaultLimits())
				addition, _ := gitops.Parse("", []byte(test.addition), settings.DefaultLimits())
				result, err := editor.AddRules(file, addition)
				if err != nil {
					t.Fatal(err)
				}
				same(t, "written", save(l.after), string(result.Data))
			})
		}
	}
}
