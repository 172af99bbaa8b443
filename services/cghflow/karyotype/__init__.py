"""The model of a sample: purity, ploidy, baseline and sexes, from its log2 ratios."""
