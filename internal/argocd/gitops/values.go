package gitops

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// serverSideFlag finds the controller's flag in argocd-cmd-params-cm, a patch or generator for it, or Helm values.
var serverSideFlag = regexp.MustCompile(`(?m)^[\s-]*["']?controller\.diff\.server\.side["']?[:=]\s*["']?(?i:true)\b`)

// EnablesServerSideDiff reports whether the file turns server-side diff on for every Application.
func (f *File) EnablesServerSideDiff() bool {
	return f.Vendored == "" && strings.Contains(f.Text, "diff.server.side") && serverSideFlag.MatchString(f.Text)
}

// ChartValues finds the values of the argocd-apps chart, at the top of the file or under a dependency's name.
// It returns the path for At, and where they start.
func (f *File) ChartValues() (fieldpath.Path, rules.Position, bool) {
	for _, root := range f.Documents {
		if at, node := chartValuesIn(root); node != nil {
			return at, f.Position(node), true
		}
		for _, dependency := range yamlfile.Fields(root) {
			if at, node := chartValuesIn(dependency.Value); node != nil {
				return fieldpath.Of(dependency.Key.Value).Append(at...), f.Position(node), true
			}
		}
	}
	return nil, rules.Position{}, false
}

var chartSpecs = map[string][]string{"applications": nil, "applicationsets": {"template", "spec"}}

func chartValuesIn(values *yaml.Node) (fieldpath.Path, *yaml.Node) {
	for _, list := range yamlfile.Fields(values) {
		keys, known := chartSpecs[list.Key.Value]
		if !known {
			continue
		}
		for _, item := range list.Value.Content {
			spec := yamlfile.Lookup(item, keys...)
			if yamlfile.Lookup(spec, "source") != nil || yamlfile.Lookup(spec, "sources") != nil {
				return fieldpath.Of(list.Key.Value).Append(fieldpath.Step{Kind: fieldpath.Every}).Append(fieldpath.Of(keys...)...), list.Key
			}
		}
	}
	return nil, nil
}
