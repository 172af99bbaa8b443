"""What `cghflow reference` does: read, check and install builds and cancer-gene lists."""
