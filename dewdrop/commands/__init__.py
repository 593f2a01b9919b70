"""Scrapy commands that Dewdrop replaces."""
