"""Learns a site's plan from its own pages, or from examples. Words may name a field, but decide nothing else."""
