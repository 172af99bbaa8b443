"""Sample sheets, and matching their rows to arrays."""
