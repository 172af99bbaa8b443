"""Kernels that several stages need."""
