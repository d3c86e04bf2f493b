about: A namespace pattern is matched against the namespace that the object ends up in.
driftedWithoutRules:
- ConfigMap/here
- ConfigMap/there
drifted:
- ConfigMap/there
