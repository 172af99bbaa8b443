"""The views of the report as matplotlib figures, for `cghflow plot`."""
