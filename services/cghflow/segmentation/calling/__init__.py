"""The step that all methods share: from segments or a curve to calls with q-values."""
