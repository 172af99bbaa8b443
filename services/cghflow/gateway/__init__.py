"""Runs: their database, their progress and the doors that a LIMS uses."""
