"""One segmentation method per file; `segmentation.registry` lists them."""
