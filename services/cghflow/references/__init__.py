"""Genome builds, genes and cancer genes: the bundled tables, and those that a user adds."""
