about: Keys are ignored on pod templates, wherever they stand, and on no other template.
driftedWithoutRules:
- CronJob/job
- CronJob/pod
- Gadget/secret
- Widget/pods
drifted:
- CronJob/job
- Gadget/secret
