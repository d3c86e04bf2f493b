package gitops_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
)

func TestPatched(t *testing.T) {
	for name, test := range map[string]struct{ text, operations, want string }{
		"add to a block": {
			"a:\n- b: 1 # one\n  c:\n    d: |\n      x\n\n# next\ne: 2\n", `add /a/0/k "on"; add /a/0/c/k [{"p":1}]; add /a/0/l "x"`,
			"a:\n- b: 1 # one\n  c:\n    d: |\n      x\n    k:\n    - p: 1\n  k: \"on\"\n  l: x\n\n# next\ne: 2\n",
		},
		"no final line end": {"a:\n  b: 1", "add /a/k 2", "a:\n  b: 1\n  k: 2"},
		"remove from a block": {
			"a:\n  - b: 0\n    c: 1\n  - b: [] # why\n    c: 1\n  - b: 0\nd:\n  e:\n    - 1\n  f: \"\" # none\n  g: 1\n",
			"remove /a/0/b; remove /a/1/b; remove /a/2/b; remove /d/e; remove /d/f",
			"a:\n  - c: 1\n  - # why\n    c: 1\n  - {}\nd:\n  # none\n  g: 1\n",
		},
		"flow": {
			`a: [{b: 'x}, ''y''', c: {d: [1, 2]}}, {}, { b: 1, c: 2, d: 3 }, {b: 1}]` + "\n",
			`add /a/0/k "Service"; add /a/0/l ""; add /a/1/k "no"; remove /a/2/b; remove /a/2/d; remove /a/3/b`,
			`a: [{b: 'x}, ''y''', c: {d: [1, 2]}, k: Service, l: ""}, {k: "no"}, { c: 2 }, {}]` + "\n",
		},
		"flow with comments": {
			"a: {\n  b: 1, # }\n  c: 2 # ,\n}\n", "add /a/k 3", "a: {\n  b: 1, # }\n  c: 2,\n  k: 3 # ,\n}\n",
		},
		"JSON": {
			"{\n  \"a\": {\n    \"b\": 0,\n    \"c\": \"x\",\n    \"d\": {}\n  }\n}\n", `remove /a/b; remove /a/d; add /a/k "v"`,
			"{\n  \"a\": {\n    \"c\": \"x\",\n    \"k\": \"v\"\n  }\n}\n",
		},
		"replace":               {"a: 1000m # cpu\n", `replace /a "1"`, "a: \"1\" # cpu\n"},
		"an alias, edited once": {"a: &x\n  b: 1\nc: *x\n", "add /a/k 1; add /c/k 1", "a: &x\n  b: 1\n  k: 1\nc: *x\n"},
		"what does not fit":     {"a: {b: 1}\n", "add /a/b 2; remove /a/c; add /d/e 1; add /a/b/c 1", "a: {b: 1}\n"},
	} {
		for _, saved := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("\n", "\r\n")} {
			const mark = "\ufeff"
			file, err := gitops.Parse("f.yaml", []byte(mark+saved.Replace(test.text)), settings.DefaultLimits())
			if err != nil {
				t.Fatal(name, err)
			}
			var patch kube.Patch
			for operation := range strings.SplitSeq(test.operations, "; ") {
				words := append(strings.SplitN(operation, " ", 3), "")
				patch = append(patch, kube.Operation{Op: words[0], Path: words[1], Value: []byte(words[2])})
			}
			patched, err := file.Patched([]gitops.NodePatch{{Root: file.Documents[0], Patch: patch}})
			if err != nil {
				t.Fatal(name, err)
			}
			if want := mark + saved.Replace(test.want); string(patched.Data) != want {
				t.Errorf("%s: got\n%q, want\n%q", name, patched.Data, want)
			}
		}
	}
}
