"""The registry of export formats. `--format`, its help, the web form and the downloads are all made from it."""

from typing import NamedTuple


class ExportFormat(NamedTuple):
    label: str
    """What the web interface calls it."""
    writer: str
    """The dotted path of its `Writer`. It is imported only for an export, so that `dewdrop --help` stays quick."""
    page_suffix: str = ""
    """Set if it is deployed on a website, with an index.html and a page NUMBER.SUFFIX for each record."""


FORMATS = {
    "rdfa": ExportFormat("HTML with RDFa", "dewdrop.export.pages.RdfaWriter", page_suffix="html"),
    "jsonld": ExportFormat("JSON-LD", "dewdrop.export.pages.JsonLdWriter", page_suffix="html"),
    "rdf": ExportFormat("RDF", "dewdrop.export.rdfxml.RdfWriter", page_suffix="rdf"),
    "csv": ExportFormat("CSV spreadsheet", "dewdrop.export.tables.CsvWriter"),
    "xlsx": ExportFormat("XLSX workbook", "dewdrop.export.workbook.WorkbookWriter"),
    "jsonl": ExportFormat("JSON Lines", "dewdrop.export.jsonl.JsonLinesWriter"),
    "text": ExportFormat("Plain text", "dewdrop.export.tables.TextWriter"),
    "site": ExportFormat("Static website", "dewdrop.export.site.writer.SiteWriter"),
    "wacz": ExportFormat("WACZ web archive", "dewdrop.export.wacz.WaczWriter"),
    "bagit": ExportFormat("BagIt bag", "dewdrop.export.bag.BagWriter"),
    "omeka": ExportFormat("For Omeka", "dewdrop.export.omeka.OmekaWriter"),
    "dspace": ExportFormat("For DSpace", "dewdrop.export.dspace.DSpaceWriter"),
    "warc": ExportFormat("WARC web archive", "dewdrop.export.warc.WarcWriter"),
    "nquads": ExportFormat("N-Quads", "dewdrop.export.nquads.NQuadsWriter"),
    "raw": ExportFormat("Raw records", "dewdrop.export.raw.RawWriter"),
}
PAGE_SUFFIXES = {name: entry.page_suffix for name, entry in FORMATS.items() if entry.page_suffix}
