"""Simulated two-colour arrays with known truth, after Chen et al. (2008)."""
