"""IIIF Presentation 2 and 3."""

MANIFEST = "application/ld+json; profile=iiif-manifest"
COLLECTION = "application/ld+json; profile=iiif-collection"
