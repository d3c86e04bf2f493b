package ignoredifferences_test

import (
	"fmt"
	"log"

	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

func ExampleForApplication() {
	file, err := rules.Parse("driftrules.yaml", []byte(`version: 1
onSync: keep
rules:
  - target: {kind: Secret, name: agent}
    paths: [data.token]
`))
	if err != nil {
		log.Fatal(err)
	}
	spec, err := ignoredifferences.ForApplication(file.Set, ignoredifferences.Application{})
	if err != nil {
		log.Fatal(err)
	}
	entry := spec.Entries[0]
	fmt.Println(entry.Kind, entry.Name, entry.JSONPointers, spec.AddRespect)
	// Output: Secret agent [/data/token /stringData/token] true
}
