"""Topics, publishing and consuming, through kafka-python."""
