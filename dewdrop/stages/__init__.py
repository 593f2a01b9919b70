"""Offline work on a stored crawl: analysis, export and the report."""
