"""The steps that each visit passes through, in order: extract, dedupe, store, enrich, export."""
