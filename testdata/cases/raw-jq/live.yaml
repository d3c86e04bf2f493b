apiVersion: v1
items:
- apiVersion: v1
  data:
    a: "1"
    b: "2"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"in-a","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:27:56Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:a: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:56Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:b: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:56Z"
    name: in-a
    namespace: demo
    resourceVersion: "108"
    uid: fc4f376c-1e38-473a-8223-0492726f6409
- apiVersion: v1
  data:
    a: "1"
    b: "2"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"out","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:27:56Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:a: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:56Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:b: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:57Z"
    name: out
    namespace: demo
    resourceVersion: "109"
    uid: 5071bfd3-a152-4056-88b5-7690dcb7046f
kind: List
metadata:
  resourceVersion: ""
