package helm

import (
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// randomFunctions give another result with each call. keys and values do so by their order.
var randomFunctions = []string{
	"randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric", "shuffle", "uuidv4", "bcrypt", "htpasswd",
	"encryptAES", "genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert",
	"genSignedCertWithKey", "keys", "values",
}

// noteVariation looks for such functions in all that can be run as a template, which tpl makes of values and files too.
func (r release) noteVariation(v *source.Variation) {
	if r.cached == nil {
		noteChart(v, r.chart)
	} else {
		own := r.cached.variation()
		v.Random, v.Clock = v.Random || own.Random, v.Clock || own.Clock
	}
	if overrides, err := r.values.merge(r.in.Settings.Limits); err == nil { // the render reports it
		noteValues(v, overrides)
	}
}

func noteChart(v *source.Variation, c *chart.Chart) {
	for _, file := range slices.Concat(c.Templates, c.Files) {
		noteActions(v, string(file.Data))
	}
	noteValues(v, c.Values)
	for _, dependency := range c.Dependencies() {
		noteChart(v, dependency)
	}
}

func noteValues(v *source.Variation, value any) {
	switch value := value.(type) {
	case string:
		noteActions(v, value)
	case map[string]any:
		for _, child := range value {
			noteValues(v, child)
		}
	case []any:
		for _, item := range value {
			noteValues(v, item)
		}
	}
}

func noteActions(v *source.Variation, text string) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()|={", r) }
	for _, text, found := strings.Cut(text, "{{"); found; _, text, found = strings.Cut(text, "{{") {
		action, _, _ := strings.Cut(text, "}}")
		if text = text[len(action):]; strings.HasPrefix(strings.TrimLeft(action, "- "), "/*") {
			continue
		}
		for word := range strings.FieldsFuncSeq(action, separates) {
			function, _, _ := strings.Cut(word, ".")
			v.Random = v.Random || slices.Contains(randomFunctions, function)
			v.Clock = v.Clock || function == "now" || function == "ago"
		}
	}
}
