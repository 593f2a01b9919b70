"""What a IIIF collection holds."""

from collections.abc import Iterator

from dewdrop.extract.iiif.resources import MAX_NESTING, Resource


def members_of(collection: Resource) -> list[Resource]:
    """Version 2 may give them twice: in order as `members`, and by kind."""
    listed = collection.parts("items", "members", "collections", "manifests")
    distinct: dict[str | Resource, Resource] = {}
    for member in listed:
        distinct.setdefault(member.url or member, member)
    return list(distinct.values())


def further_pages(collection: Resource) -> list[str]:
    return [page.url for page in collection.parts("first", "next") if page.url]


def addresses_in(collection: Resource, levels: int = 0) -> Iterator[str]:
    """Of all that must be fetched. A collection that is written out within another may have no address that works."""
    for member in members_of(collection) if levels < MAX_NESTING else ():
        if member.type == "Collection" and members_of(member):
            yield from addresses_in(member, levels + 1)
        elif member.url:
            yield member.url
    yield from further_pages(collection)
