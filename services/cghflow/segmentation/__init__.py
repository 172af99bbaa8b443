"""Log ratios to segments and calls."""
