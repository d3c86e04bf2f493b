about: Empty values that the API server replaces with what it allocates.
drifted:
  client-side: [Service/addresses, Service/families, Service/health]
  structured-merge: [Service/addresses, Service/families, Service/health]
  server-side: []
