"""What a server needs: jobs, the artifact store, Kafka, gRPC, settings, logs and metrics."""
