"""Recurrent changes across samples."""
