"""Bytes to text blocks, links, metadata, forms and triples. Nothing here touches the network."""
