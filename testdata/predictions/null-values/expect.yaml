about: Keys without a value, as a chart leaves them. Client-side apply drops them, and Argo CD's diff takes them for empty texts.
drifted:
  client-side: [ConfigMap/settings]
  structured-merge: []
  server-side: []
