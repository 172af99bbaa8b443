"""The Python API by direct call. `cghflow` re-exports it."""
