"""One module for each command, named after it, with a Click command called `command`."""
