"""A workspace's harvest targets, and how each one's last run ended."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct, structs
from sqlalchemy import JSON, Boolean, Column, Table, Text, delete, func, select, update

from dewdrop.errors import UsageError
from dewdrop.model import Reason, RequestState, now
from dewdrop.options.targets import Target, is_same_name
from dewdrop.store.crawls import Crawl
from dewdrop.store.database import Row
from dewdrop.store.schema import Moment, contents, crawls, metadata, records, requests, text_column
from dewdrop.urls import identity, site_of

if TYPE_CHECKING:
    from dewdrop.store.workspace import Workspace

CRAWL_PREFIX = "harvest:"
SUGGESTION = ("harvest", "suggestion")
"""The state key that, if set, makes a harvest suggest settings instead. It then holds the suggestion."""
AWAITS_EXPORT = ("harvest", "awaits_export")
"""The state key that is set while the exports may hold records or pages that a target has given up."""
RETRY_AFTER_FAILURE = timedelta(hours=1)
MOST_SLACK = timedelta(minutes=10)
"""A target is due a hundredth of its period early, or this much, so that a daily cron job does not just miss it."""

FOR_EVER = datetime(9000, 1, 1, tzinfo=UTC)
REST_AFTER_STOP = timedelta(hours=1)

targets = Table(
    "targets",
    metadata,
    Column("name", Text, primary_key=True),
    text_column("institution"),
    Column("settings", JSON, nullable=False),
    Column("public_only", Boolean, nullable=False),
    text_column("status"),
    text_column("message"),
    Column("last_run", Moment),
    Column("paused_until", Moment),
)


class Status(StrEnum):
    NEW = "new"
    """Not harvested with its present settings, or asked for again."""
    UNFINISHED = "unfinished"
    """It is being harvested, or its run was stopped."""
    OK = "ok"
    BROKEN = "broken"
    """The site answers, but the settings no longer fit it."""
    FAILED = "failed"
    """The site did not answer, or refused."""


class Holder(NamedTuple):
    crawl: str
    institution: str


class StoredTarget(Struct, kw_only=True):
    target: Target
    public_only: bool
    """An institution gave its address, so it may not lead to a private network."""
    status: Status
    message: str
    last_run: datetime | None
    records: int
    paused_until: datetime | None = None

    def is_at(self, url: str) -> bool:
        return identity(self.target.url) == identity(url)

    @property
    def is_paused(self) -> bool:
        return self.paused_until == FOR_EVER

    @property
    def next_due(self) -> datetime | None:
        """None if it is paused, or has been harvested and has no period."""
        due = None if self.is_paused else self._due_by_period
        return due and max(due, self.paused_until or due)

    @property
    def _due_by_period(self) -> datetime | None:
        if self.status in (Status.NEW, Status.UNFINISHED) or not self.last_run:
            return now()
        if not (period := self.target.period):
            return None
        return self.last_run + (min(period, RETRY_AFTER_FAILURE) if self.status == Status.FAILED else period)

    @property
    def is_due(self) -> bool:
        slack = min((self.target.period or timedelta()) / 100, MOST_SLACK)
        return (due := self.next_due) is not None and due - slack <= now()

    def as_json(self) -> dict[str, Any]:
        standing = {name: getattr(self, name) for name in ("status", "message", "records", "last_run", "next_due")}
        return self.target.model_dump(mode="json") | standing | {"paused": self.is_paused}


def _stored(row: Row) -> StoredTarget:
    return StoredTarget(
        target=Target.model_construct(**row.settings),
        public_only=row.public_only,
        status=Status(row.status),
        message=row.message,
        last_run=row.last_run,
        records=row.records,
        paused_until=row.paused_until,
    )


def _without_period(target: Target) -> dict[str, Any]:
    return target.settings() | {"every": ""}


_RECORDS = select(func.count()).where(records.c.crawl == CRAWL_PREFIX + targets.c.name, ~records.c.gone)
_ALL = select(targets, _RECORDS.scalar_subquery().label("records")).order_by(targets.c.institution, targets.c.name)


class Targets:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._db = workspace, workspace.db

    def all(self, institution: str | None = None) -> list[StoredTarget]:
        rows = self._db.rows(_ALL)
        return [_stored(row) for row in rows if institution is None or is_same_name(row.institution, institution)]

    def due(self) -> list[StoredTarget]:
        return [stored for stored in self.all() if stored.is_due]

    def get(self, name: str) -> StoredTarget | None:
        row = self._db.row(_ALL.where(targets.c.name == name)) if "\0" not in name else None
        return _stored(row) if row else None

    def named(self, name: str) -> StoredTarget:
        if stored := self.get(name):
            return stored
        raise UsageError(f"There is no target called {name!r}. `dewdrop harvest --list` names them.")

    def status(self, name: str) -> Status | None:
        found = self._db.value(select(targets.c.status).where(targets.c.name == name))
        return Status(found) if found else None

    def is_paused(self, name: str) -> bool:
        return bool(self._db.value(select(targets.c.paused_until).where(targets.c.name == name)) == FOR_EVER)

    def own_name(self, target: Target) -> Target:
        """A name that another institution has taken gets this one's added, so that neither is refused."""
        holder = self.get(target.name)
        if not holder or is_same_name(holder.target.institution, target.institution):
            return target
        return target.model_copy(update={"name": target.qualified_name})

    def _spelling(self, institution: str) -> str:
        known = self._db.rows(select(targets.c.institution).distinct().order_by(targets.c.institution))
        return next((name for (name,) in known if is_same_name(name, institution)), institution)

    def put(self, target: Target, public_only: bool = False) -> None:
        """Add a target, or replace the one of its name. New settings make it due.

        `public_only` holds for a new address. Whoever gave the present one has decided for that.
        """
        with self._workspace.transaction():
            old = self.get(target.name)
            if not (old and is_same_name(old.target.institution, target.institution)):
                target = target.model_copy(update={"institution": self._spelling(target.institution)})
            same = old if old and _without_period(old.target) == _without_period(target) else None
            row = {
                "name": target.name,
                "institution": target.institution,
                "settings": target.settings(),
                "public_only": old.public_only if old and old.is_at(target.url) else public_only,
                "status": (same.status if same else Status.NEW).value,
                "message": same.message if same else "",
                "last_run": old.last_run if old else None,
                "paused_until": old.paused_until if old else None,
            }
            self._db.write(self._db.upsert(targets), row)
            if old and site_of(old.target.url) != site_of(target.url):
                self._withdraw(old.target)
            elif old and target.index_only and not old.target.index_only:
                self._drop_copies(CRAWL_PREFIX + target.name)

    def remove(self, name: str) -> None:
        with self._workspace.transaction():
            target = self.named(name).target
            self._db.write(delete(targets).where(targets.c.name == name))
            self._withdraw(target)

    def _withdraw(self, target: Target) -> None:
        """Withdraw its records, less those that another has harvested too, and drop its copies of pages.

        The records return, with their numbers, if harvested again.
        """
        if not (crawl := self._workspace.crawls.get(CRAWL_PREFIX + target.name)):
            return
        others = {CRAWL_PREFIX + one.target.name: one.target for one in self.all() if one.target.name != target.name}
        for key, _, _ in list(self._workspace.records.addresses(crawl.name)):
            if not self._hand_over(key, target.institution, others):
                self._workspace.records.mark_gone(key, crawl)
        self._db.write(delete(requests).where(requests.c.crawl == crawl.name))
        self._db.write(update(crawls).where(crawls.c.name == crawl.name).values(message=""))
        self._drop_copies(crawl.name)

    def _drop_copies(self, crawl: str) -> None:
        """A page that the browser has shown is in its record's document too."""
        self._workspace.pages.drop_copies(crawl)
        own = select(contents.c.number, contents.c.document).join(records, records.c.number == contents.c.number)
        for number, document in self._db.stream(own.where(records.c.crawl == crawl), contents.c.number, batch=50):
            if document.views:
                bare = structs.replace(document, views=[])
                self._db.write(update(contents).where(contents.c.number == number).values(document=bare))
        self._workspace.state.put(*AWAITS_EXPORT, True)

    def _hand_over(self, key: str, institution: str, others: dict[str, Target]) -> bool:
        """Give a record to another target that has harvested it. One that was refused it becomes due."""
        query = select(requests).where(requests.c.crawl.in_(others), requests.c.key == key, requests.c.label == "final")
        for request in self._db.rows(query) if others else ():
            target = others[request.crawl]
            if is_same_name(target.institution, institution) and request.state == RequestState.DONE:
                crawl = self._workspace.crawls.get(request.crawl)
                if crawl and not request.reason:
                    self.adopt(key, crawl)
                    values = {"content_type": target.content_type, "changed": now()}
                    self._db.write(update(records).where(records.c.key == key).values(values))
                    return True
            elif request.reason == Reason.NOT_CHOSEN:
                self.make_due(target.name)
        return False

    def make_due(self, name: str) -> None:
        """One that is being harvested goes on as it is, and one that is paused still waits."""
        idle = (targets.c.name == name) & (targets.c.status != Status.UNFINISHED.value)
        self._db.write(update(targets).where(idle).values(status=Status.NEW.value))

    def pause(self, name: str, is_paused: bool = True) -> None:
        self.named(name)
        self._rest(name, FOR_EVER if is_paused else None)

    def postpone_unfinished(self) -> None:
        """After a run was stopped, which would otherwise begin again at once. The other targets keep their times."""
        for stored in self.all():
            if stored.status == Status.UNFINISHED and not stored.is_paused:
                self._rest(stored.target.name, now() + min(stored.target.period or REST_AFTER_STOP, REST_AFTER_STOP))

    def _rest(self, name: str, until: datetime | None) -> None:
        self._db.write(update(targets).where(targets.c.name == name).values(paused_until=until))

    def holder(self, key: str) -> Holder | None:
        """The crawl that owns a record. None if it is new or gone, as when its target was removed."""
        query = select(records.c.crawl, records.c.institution).where(records.c.key == key, ~records.c.gone)
        return Holder(*row) if (row := self._db.row(query)) else None

    def adopt(self, key: str, crawl: Crawl) -> None:
        """Give a record that has no holder to this crawl, which will count it and notice when it goes."""
        generations = dict.fromkeys(("first_generation", "changed_generation", "seen_generation"), crawl.generation)
        others = (records.c.key == key) & (records.c.crawl != crawl.name)
        self._db.write(update(records).where(others).values(crawl=crawl.name, **generations))

    def begin(self, name: str) -> None:
        self._db.write(update(targets).where(targets.c.name == name).values(status=Status.UNFINISHED.value, message=""))

    def end(self, name: str, status: Status, message: str, started: datetime) -> None:
        """Record how a run ended. A target whose settings were changed meanwhile stays due."""
        in_hand = (targets.c.name == name) & (targets.c.status == Status.UNFINISHED.value)
        self._db.write(update(targets).where(in_hand).values(status=status.value, message=message, last_run=started))
