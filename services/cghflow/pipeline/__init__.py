"""The stages in their order, their parameters, and running them by direct call."""
