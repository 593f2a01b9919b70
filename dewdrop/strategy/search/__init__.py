"""Getting records out of a search form: which forms, which queries, and what the answers mean."""
