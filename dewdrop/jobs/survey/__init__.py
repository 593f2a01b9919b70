"""The survey: learning a plan from a workspace's stored pages, and reading them all through it."""
