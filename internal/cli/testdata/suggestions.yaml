# For each folder of testdata/cases: the rules that suggest prints, and the objects that stay OutOfSync under them.
absent-list:
  rules:
    - Deployment/web spec.template.spec.containers[name=app].env[name=BUILD].value
aggregated-role:
  rules:
    - preset aggregated-roles
  drifted: [ClusterRole/pod-reader]
all-annotations:
  rules:
    - Service/web metadata.annotations.a
    - Service/api spec.ports[port=80]
autoscaled-only:
  rules:
    - preset autoscaled-replicas
    - Deployment/api spec.replicas
awkward-keys:
  rules:
    - Widget/a spec.routes["a~1b/c"] spec.routes["say \"hi\""]
    - Widget/b spec.routes["a/b/c"]
    - ConfigMap/ca data["ca-bundle.crt"]
container-by-index:
  rules:
    - Deployment/(api|web) spec.template.spec.containers[name=app].resources.requests.cpu
  drifted: [Deployment/api]
container-by-name:
  rules:
    - Deployment/web spec.template.spec.containers[name=app].resources.requests.cpu
    - Deployment/api spec.template.spec.containers[name=proxy].resources.requests.cpu
core-kind-manager:
  rules:
    - Service/(api|web) metadata.annotations.a
create-only:
  rules:
    - preset flux-marks
    - CustomResourceDefinition/pools.example.com spec.conversion.webhook.clientConfig.service.port
default-by-name:
  rules:
    - ConfigMap/(settings|trusted-ca) data.a
default-without-group:
  rules:
    - Widget/a spec.size
    - Gadget/a spec.size
defaults-to-dropped:
  rules:
    - Widget/reset spec.insecure
  drifted: [Widget/dropped, Widget/removed]
defaults-to-in-list:
  rules:
    - Pod/(changed|filled-in|other-value) spec.tolerations[key=spot].tolerationSeconds
deleted-in-git:
  rules:
    - ConfigMap/noisy metadata.annotations.x
  drifted: [ConfigMap/trimmed]
dropped-zero-value:
  drifted: [Widget/a, Widget/b]
emptied-map:
  rules:
    - Deployment/web spec.template.metadata.annotations["checksum/config"]
    - Deployment/api spec.template.metadata.annotations.team spec.template.metadata.annotations["checksum/config"]
every-list-item:
  rules:
    - ValidatingWebhookConfiguration/one webhooks[name=h0.example.com].clientConfig.caBundle webhooks[name=h1.example.com].clientConfig.caBundle webhooks[name=h2.example.com].clientConfig.caBundle
  drifted: [ValidatingWebhookConfiguration/two]
flat-map-by-kind:
  rules:
    - ConfigMap/flat data["tls.crt"]
    - Widget/nested data["tls"].crt
    - Widget/dotted data["tls.crt"]
flux-list:
  rules:
    - Deployment/(api|web) spec.replicas
    - StatefulSet/db spec.replicas
    - ConfigMap/settings data.a
glob-and-except:
  rules:
    - Deployment/(web|web-a|web-canary) spec.replicas
has-and-annotation-selector:
  rules:
    - ConfigMap/(both|no-key|other-owner) data.a
item-by-number:
  rules:
    - Service/tls spec.ports[port=443].targetPort
    - Service/plain spec.ports[port=80].targetPort
keda-scaled:
  rules:
    - preset autoscaled-replicas
    - StatefulSet/web spec.replicas
key-regex:
  rules:
    - ConfigMap/inside metadata.annotations["checksum/a"]
    - ConfigMap/outside metadata.annotations["checksum/ab"]
kind-wide-default:
  rules:
    - Service/web metadata.annotations["cloud.google.com/neg"]
    - ConfigMap/settings metadata.annotations["cloud.google.com/neg"]
label-selector:
  rules:
    - CronJob/(backup|report) spec.suspend
manager-by-pattern:
  rules:
    - ConfigMap/(fixed|tuned-a) data.a
marks-accepted:
  rules:
    - preset flux-marks
    - ConfigMap/(argo|ours) data.a
marks-not-accepted:
  rules:
    - preset flux-marks
    - ConfigMap/(argo|ours) data.a
name-pattern:
  rules:
    - Deployment/(old-worker-a|worker-a) spec.replicas
named-targets:
  rules:
    - Service/web metadata.annotations["external-dns.alpha.kubernetes.io/hostname"]
    - ConfigMap/(settings|settings-2) data.mode
namespace-pattern:
  rules:
    - ConfigMap/(here|there) data.a
nothing-matches:
  rules:
    - ConfigMap/settings data.mode
pod-template-annotation:
  rules:
    - preset restarted-at
    - Deployment/web spec.template.metadata.annotations["example.com/team"]
pod-templates-only:
  rules:
    - CronJob/pod spec.jobTemplate.spec.template.metadata.annotations.run
    - CronJob/job spec.jobTemplate.metadata.annotations.run
    - Widget/pods spec.template.metadata.annotations.run
    - Gadget/secret spec.template.metadata.annotations.run
random-token:
  rules:
    - Secret/(agent|other) data.token
    - Deployment/agent spec.template.metadata.annotations["checksum/token"]
raw-jq:
  rules:
    - ConfigMap/(in-a|out) data.b
replicas:
  rules:
    - Deployment/web spec.replicas
    - StatefulSet/db spec.replicas
required-field:
  drifted: [Deployment/web]
two-indexes:
  drifted: [Deployment/api, Deployment/web]
unescaped-slash:
  rules:
    - Service/web metadata.annotations["checksum/certs"] metadata.annotations["checksum/config"] metadata.annotations["example.com/owner"]
    - Service/api metadata.annotations["checksum/other"]
versioned-group:
  rules:
    - CustomResourceDefinition/backups.example.com metadata.labels["app.kubernetes.io/name"]
whole-object:
  rules:
    - ConfigMap/seed data.a data.b metadata.labels.a
    - ConfigMap/seed metadata.annotations.a
    - ConfigMap/other data.a
