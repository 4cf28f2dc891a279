# With a feature, the ConfigMap gets a key and web needs it.
feature: ""
note: ""
