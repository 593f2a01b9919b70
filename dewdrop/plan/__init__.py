"""A site's plan: which templates it has, and how each is read."""
