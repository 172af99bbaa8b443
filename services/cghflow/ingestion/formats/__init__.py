"""One reader per file format. `registry` lists them."""
