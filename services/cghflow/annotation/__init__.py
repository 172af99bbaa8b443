"""Bands, genes, tracks and the QC verdict."""
