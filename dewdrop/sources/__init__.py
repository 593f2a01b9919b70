"""The ways to find records: one folder each, and one line here."""

SOURCES = {
    "dewdrop.sources.forms.link_source.LinksAroundSearches": ("site", "deepweb"),
    "dewdrop.sources.oai.source.OaiSource": ("site", "deepweb"),
    "dewdrop.sources.forms.source.FormSource": ("deepweb",),
    "dewdrop.sources.unlinked.source.UnlinkedSource": ("site", "deepweb"),
    "dewdrop.sources.files.source.FileSource": ("site", "deepweb"),
    "dewdrop.sources.focus.source.FocusSource": ("focused",),
    "dewdrop.sources.listings.source.ListingSource": ("harvest",),
    "dewdrop.sources.listings.suggestion_source.SuggestionSource": ("harvest",),
    "dewdrop.sources.linked_data.source.LinkedDataSource": ("semweb",),
    "dewdrop.sources.dcbot.source.MetadataSource": ("dcbot",),
    "dewdrop.sources.dcbot.source.CheckSource": ("check",),
}
"""Each source, and the spiders that use it. A spider runs its sources in this order."""


def sources_of(spider: str) -> list[str]:
    return [path for path, spiders in SOURCES.items() if spider in spiders]
