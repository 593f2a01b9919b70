"""Dewdrop crawls old websites and publishes discovery records."""
