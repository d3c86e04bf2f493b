# Each looks at the whole repository, since an Application is judged with the argocd-cm and the rules beside it.
- id: driftrules-lint
  name: driftrules lint
  description: Find ignoreDifferences entries and rules that Argo CD rejects or passes over.
  language: golang
  entry: driftrules lint
  args: [.]
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: driftrules-write
  name: driftrules compile --write
  description: Keep the compiled entries in step with the rules files.
  language: golang
  entry: driftrules compile --write
  args: [.]
  files: \.(ya?ml|json|jsonnet|libsonnet|tpl)$
  pass_filenames: false

- id: driftrules-predict
  name: driftrules predict
  description: Find what will be OutOfSync right after a sync.
  language: golang
  entry: driftrules predict --repo
  args: [.]
  files: \.(ya?ml|json|jsonnet|libsonnet|tpl)$
  pass_filenames: false
