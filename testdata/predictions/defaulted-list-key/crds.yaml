apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: listeners.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: listeners, kind: Listener}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
