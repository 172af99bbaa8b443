"""The gRPC client of the gateway."""
