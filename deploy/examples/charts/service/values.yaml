registry: registry.example.com
replicas: 1
