"""Putting records into a workspace without a crawl."""

from dewdrop.extract.html import read_html
from dewdrop.extract.identity import content_hash
from dewdrop.items import RecordItem
from dewdrop.model import Block, Document, Page
from dewdrop.store.crawls import Crawl
from dewdrop.store.state import WORKSPACE
from dewdrop.urls import key_of

SITE = "http://archive.test/"


def text_document(title, *paragraphs, **fields):
    return Document("text/html", title, [Block(text) for text in paragraphs], **fields)


def store(workspace, url, document, body=b"", **fields):
    """Store a document as the site spider would, and return its record's number."""
    crawl = workspace.crawls.get("site:archive.test/")
    if not crawl:
        workspace.crawls.put(crawl := Crawl(name="site:archive.test/", spider="site", url=SITE, finished=True))
        workspace.state.put(WORKSPACE, "base_url", workspace.base_url or SITE)
    body_hash = workspace.pages.keep_body(body) if body else ""
    identity = content_hash(document, body_hash or url)
    find = RecordItem(**{"key": key_of(url), "url": url, "document": document, "content_hash": identity, **fields})
    return workspace.records.put(find, crawl, body_hash)[0]


def store_pages(workspace, pages):
    """Store each path's HTML as if it had been crawled."""
    for path, text in pages.items():
        url = SITE + path[1:]
        store(workspace, url, read_html(Page(url, text.encode(), "text/html; charset=utf-8")), text.encode())
