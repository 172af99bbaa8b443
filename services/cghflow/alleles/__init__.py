"""What B-allele frequencies show by themselves, before any copy is counted."""
