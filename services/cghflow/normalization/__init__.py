"""Two channels to one log ratio per probe, free of dye bias and slide artefacts."""
