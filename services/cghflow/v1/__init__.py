"""Generated from protos/cghflow/v1 by `make stubs`."""
