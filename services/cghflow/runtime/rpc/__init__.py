"""gRPC: the server, its callers, and the model as protobuf messages."""
