"""HTTP/JSON over the same service as gRPC, and the page for technicians."""
