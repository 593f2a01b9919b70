"""What to ask a site for next. Nothing here does I/O."""
