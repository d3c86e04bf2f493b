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
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"here","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:28:13Z"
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
      time: "2026-12-25T15:28:13Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:13Z"
    name: here
    namespace: demo
    resourceVersion: "174"
    uid: c0ae2e76-92ca-4f08-b5b3-8d8935c6f23f
- apiVersion: v1
  data:
    a: "2"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"there","namespace":"other"}}
    creationTimestamp: "2026-12-25T15:28:13Z"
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
      time: "2026-12-25T15:28:13Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:13Z"
    name: there
    namespace: other
    resourceVersion: "175"
    uid: 82df3ce6-2f61-472f-b4f1-a43053c85cd0
kind: List
metadata:
  resourceVersion: ""
