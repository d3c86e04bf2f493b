package normalizers_test

import (
	"fmt"
	"log"

	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

func ExampleCompile() {
	set := rules.Set{Rules: []rules.Rule{{
		Name:        "gke",
		Target:      rules.Target{Kind: "Service"},
		Annotations: []rules.Key{{Glob: "cloud.google.com/neg"}},
	}}}
	result, err := normalizers.Compile(set, normalizers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range result.Entries {
		for _, pointer := range entry.Pointers {
			fmt.Println(entry.Kind, pointer.Text, "from", pointer.Rules[0])
		}
	}
	// Output: Service /metadata/annotations/cloud.google.com~1neg from gke
}
