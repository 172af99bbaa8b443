# A generated ConfigMap's name ends in a hash; kustomize must be told where KEDA names it.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - {kind: TriggerAuthentication, path: spec/configMapTargetRef/name}
