"""Array files to raw samples."""
