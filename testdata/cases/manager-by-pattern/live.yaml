apiVersion: v1
items:
- apiVersion: v1
  data:
    a: "2"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"tuned-a","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:28:11Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:b: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:11Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:12Z"
    name: tuned-a
    namespace: demo
    resourceVersion: "168"
    uid: 297ef3e6-e146-4b2a-8b03-52654b11006e
- apiVersion: v1
  data:
    a: "2"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"fixed","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:28:11Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:b: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:11Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:12Z"
    name: fixed
    namespace: demo
    resourceVersion: "169"
    uid: 5e1f7269-10b1-4a9d-ad77-e29c28d60fb5
kind: List
metadata:
  resourceVersion: ""
