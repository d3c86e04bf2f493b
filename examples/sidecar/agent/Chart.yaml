apiVersion: v2
name: agent
description: A chart that always sets replicas, and stamps each render with the time.
version: 0.1.0
