"""The `cghflow` command."""
