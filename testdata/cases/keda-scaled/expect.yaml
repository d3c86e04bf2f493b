about: A ScaledObject targets a Deployment unless it says otherwise.
driftedWithoutRules:
- Deployment/web
- StatefulSet/web
drifted:
- StatefulSet/web
