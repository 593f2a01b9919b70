"""What servers sent: every fetch, each body once, and the latest good copy of each page."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct, field, structs
from sqlalchemy import bindparam, delete, except_, func, insert, select, union, update

from dewdrop.model import Page, digest, now
from dewdrop.store.database import Database, Row
from dewdrop.store.prepared import Prepared
from dewdrop.store.rdf_sources import local_copies, rdf_sources
from dewdrop.store.schema import bodies, fetches, pages, records

_BODY = Prepared(select(bodies.c.data).where(bodies.c.hash == bindparam("hash")))
_PAGE = Prepared(select(pages).where(pages.c.key == bindparam("key")))
_LOG = Prepared(insert(fetches))


class Fetch(Struct, kw_only=True):
    """One request and its answer. `status` is None if there was no answer."""

    crawl: str
    generation: int
    key: str
    url: str
    method: str = "GET"
    label: str = "page"
    at: datetime = field(default_factory=now)
    status: int | None = None
    headers: dict[str, str] = {}
    size: int = 0
    body: str = ""
    """The hash of the body, if it was kept."""
    reason: str = ""
    detail: str = ""
    new_records: int = 0
    triples: int | None = None
    sent: str = ""
    """The hash of what was posted, if the answer was kept."""
    sent_type: str = ""


class StoredPage(Struct, kw_only=True):
    key: str
    crawl: str
    url: str
    content_type: str = ""
    headers: dict[str, str] = {}
    body: str = ""
    """The hash of the body, if it was kept."""
    has_forms: bool = False
    needs_script: bool = False
    links: list[str] = []


def _fetch(row: Row) -> Fetch:
    return Fetch(**{name: value for name, value in row._asdict().items() if name != "id"})


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._keep = Prepared(db.insert(bodies).on_conflict_do_nothing())
        self._put = db.upsert(pages)

    def keep_body(self, body: bytes) -> str:
        body_hash = digest(body)
        self._db.write(self._keep, {"hash": body_hash, "data": body})
        return body_hash

    def body(self, body_hash: str) -> bytes | None:
        data: bytes | None = self._db.value(_BODY, {"hash": body_hash})
        return data

    def put(self, page: StoredPage) -> None:
        self._db.write(self._put, structs.asdict(page))

    def get(self, key: str) -> StoredPage | None:
        row = self._db.row(_PAGE, {"key": key})
        return StoredPage(**row._asdict()) if row else None

    def load(self, stored: StoredPage) -> Page | None:
        """The page as it was sent, if its body was kept."""
        body = self.body(stored.body)
        return None if body is None else Page(stored.url, body, stored.content_type, headers=stored.headers)

    def all(self, crawl: str | None = None) -> Iterator[StoredPage]:
        query = select(pages).where(pages.c.crawl == crawl) if crawl else select(pages)
        return (StoredPage(**row._asdict()) for row in self._db.stream(query, pages.c.key))

    def count(self) -> int:
        return int(self._db.value(select(func.count()).select_from(pages)))

    def drop_copies(self, crawl: str) -> None:
        """Delete the bodies that a crawl has kept, but for any that another has kept too."""
        tables = (fetches, pages, records)
        own = union(*(select(table.c.body).where(table.c.crawl == crawl) for table in tables))
        unshared = except_(
            select(own.subquery()),
            *(select(table.c.body).where(table.c.crawl != crawl) for table in tables),
            *(select(table.c.body) for table in (rdf_sources, local_copies)),
        )
        with self._db.transaction():
            self._db.write(delete(bodies).where(bodies.c.hash.in_(unshared)))
            for table in tables:
                self._db.write(update(table).where(table.c.crawl == crawl).values(body=""))

    def log(self, fetch: Fetch) -> None:
        self._db.write(_LOG, structs.asdict(fetch))

    def stamp(self) -> list[int]:
        """It changes with each fetch, and when copies are dropped."""
        return list(self._db.rows(select(func.count(), func.count().filter(fetches.c.body != "")))[0])

    def fetches(self) -> Iterator[Fetch]:
        """Every fetch of every crawl and recrawl, oldest first."""
        return map(_fetch, self._db.stream(select(fetches), fetches.c.id, batch=1000))
