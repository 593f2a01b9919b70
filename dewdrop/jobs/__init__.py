"""Whole jobs, as the command line and the web application run them."""
