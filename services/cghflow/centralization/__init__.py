"""The level of unchanged DNA, moved to zero."""
