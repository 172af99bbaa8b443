"""Array CGH files in, copy-number calls linked to cancer genes out."""
