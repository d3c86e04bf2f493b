about: A Flux ignore list works as it is, its root pointer too.
driftedWithoutRules:
- ConfigMap/settings
- Deployment/api
- Deployment/web
- StatefulSet/db
drifted:
- Deployment/api
