"""Dewdrop crawls old websites and publishes discovery records."""

__version__ = "2.0.0"
