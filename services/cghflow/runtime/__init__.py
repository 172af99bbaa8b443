"""The drivers that run stages: by direct call, over gRPC and on Kafka."""
