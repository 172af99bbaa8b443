"""Simulators and scores of Chen et al. (2008) and Lai et al. (2005)."""
