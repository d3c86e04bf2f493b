apiVersion: v1
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"tls.crt":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"flat","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:28:08Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:08Z"
    name: flat
    namespace: demo
    resourceVersion: "154"
    uid: 57be7ab1-e47e-4fb5-9196-690dfe9c80a7
- apiVersion: example.com/v1
  data:
    tls:
      crt: "2"
  kind: Widget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"example.com/v1","data":{"tls":{"crt":"1"}},"kind":"Widget","metadata":{"annotations":{},"name":"nested","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:28:09Z"
    generation: 2
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tls: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:09Z"
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:tls:
            f:crt: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:09Z"
    name: nested
    namespace: demo
    resourceVersion: "155"
    uid: 01d14b16-f215-4eef-aa73-c1af47e99219
- apiVersion: example.com/v1
  data:
    tls.crt: "2"
  kind: Widget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"example.com/v1","data":{"tls.crt":"1"},"kind":"Widget","metadata":{"annotations":{},"name":"dotted","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:28:09Z"
    generation: 2
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:09Z"
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:tls.crt: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:09Z"
    name: dotted
    namespace: demo
    resourceVersion: "156"
    uid: 3c87f114-4e09-45ea-9228-4a81a4aa1497
kind: List
metadata:
  resourceVersion: ""
