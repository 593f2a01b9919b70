"""Reads a site from a copy on disk: WARC and WACZ files, mirrors and plain folders."""
