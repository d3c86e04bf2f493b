apiVersion: v1
kind: ServiceAccount
metadata:
  name: driftrules-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: driftrules-controller
rules:
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch, patch]
  # To tell whether an ApplicationSet would revert a change.
  - apiGroups: [argoproj.io]
    resources: [applicationsets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # For --leader-elect. Kubernetes cannot limit create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [driftrules-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: driftrules-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: driftrules-controller
subjects:
  - kind: ServiceAccount
    name: driftrules-controller
