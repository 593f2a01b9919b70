"""What the text of a whole site says about each record."""
