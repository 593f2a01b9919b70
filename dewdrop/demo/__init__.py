"""A small site that shows the whole job."""
