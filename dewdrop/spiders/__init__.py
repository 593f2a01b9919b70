"""The five spiders. They differ only in which requests they make."""
