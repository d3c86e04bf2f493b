package kustomize

import (
	"sync"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Kustomize keeps one OpenAPI schema for the whole process, and a kustomization's `openapi` field changes it for good.
var (
	builtinVersion = openapi.GetSchemaVersion()
	schemaInUse    sync.Mutex
	schemaChanged  bool
)

// LoadSchema parses the built-in schema, for which the first strategic-merge patch would otherwise wait.
func LoadSchema() {
	schemaInUse.Lock()
	defer schemaInUse.Unlock()
	openapi.Schema()
}

// SchemaChanged reports whether a build has brought its own schema, after which this process should build no other app.
func SchemaChanged() bool { return schemaChanged }

// withOwnSchema repeats a build that turns out to bring its own schema, starting from none, as kustomize itself does.
func withOwnSchema(build func() (resmap.ResMap, error)) (resmap.ResMap, error) {
	schemaInUse.Lock()
	defer schemaInUse.Unlock()
	resources, err := build()
	if openapi.GetSchemaVersion() == builtinVersion {
		return resources, err
	}
	schemaChanged = true
	openapi.ResetOpenAPI()
	return build()
}
