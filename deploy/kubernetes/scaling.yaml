# Not down to none: Kafka forgets where an empty group stood, and old jobs would all come again.
- {op: add, path: /spec/minReplicaCount, value: 1}
# More workers than partitions (CGHFLOW_PARTITIONS) would be idle.
- {op: add, path: /spec/maxReplicaCount, value: 12}
- {op: add, path: /spec/triggers/0/authenticationRef, value: {name: cghflow-kafka}}
- {op: add, path: /spec/triggers/0/metadata/bootstrapServersFromEnv, value: CGHFLOW_KAFKA_BROKERS}
# Waiting jobs per worker.
- {op: add, path: /spec/triggers/0/metadata/lagThreshold, value: "10"}
- {op: add, path: /spec/triggers/0/metadata/offsetResetPolicy, value: earliest}
# KEDA's default, 1.0.0, is older than any client that Kafka 4 supports.
- {op: add, path: /spec/triggers/0/metadata/version, value: 2.8.0}
