package rules_test

import (
	"fmt"

	"github.com/driftrules/driftrules/pkg/rules"
)

func ExampleParse() {
	_, err := rules.Parse("driftrules.yaml", []byte(`version: 1
rules:
  - target: {group: apps, kind: Secret}
    path: [data.token]
`))
	fmt.Println(err)
	// Output:
	// driftrules.yaml:3:21: error: Secret is in the group core, not apps; remove the group, which the kind implies [invalid-rules]
	// driftrules.yaml:4:5: error: unknown key "path" in a rule; did you mean "paths"? [invalid-rules]
}
