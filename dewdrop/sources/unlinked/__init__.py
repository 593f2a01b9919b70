"""Finds what a copy holds, but nothing in it leads to."""
