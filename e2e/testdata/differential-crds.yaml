# Custom kinds for the differential test.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.$NS.example.com}
spec:
  group: $NS.example.com
  names: {kind: Pool, plural: pools}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {phase: {type: string}}}
            spec:
              type: object
              properties:
                owner: {type: string}
                size: {type: integer, default: 3}
                paused: {type: boolean}
                port: {x-kubernetes-int-or-string: true}
                note: {type: string, nullable: true}
                zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                selector: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
                limits: {type: object, additionalProperties: {type: string}}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                retry: {type: object, properties: {attempts: {type: integer, default: 2}, backoff: {type: string}}}
                backends:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [host]
                  items:
                    type: object
                    required: [host]
                    properties: {host: {type: string}, weight: {type: integer, default: 1}, path: {type: string}}
                listeners:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}, name: {type: string}}
                routes:
                  type: array
                  items: {type: object, properties: {path: {type: string}, type: {type: string, default: Prefix}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bags.$NS.example.com}
spec:
  group: $NS.example.com
  names: {kind: Bag, plural: bags}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
