"""Small JSON values that must outlast a process, such as what a source has learnt."""

from typing import Any, Generic, TypeVar

import msgspec
from sqlalchemy import bindparam, delete, select

from dewdrop.store.database import Database
from dewdrop.store.prepared import Prepared
from dewdrop.store.schema import state_values

State = TypeVar("State", bound=msgspec.Struct)

WORKSPACE = "workspace"
"""The topic of `format`, `base_url`, `publisher`, `rights` and `site_keywords`.

A crawl's name is the topic of what it has learnt in its current generation.
"""
COPIES = (WORKSPACE, "copies")
"""The paths of the copies that the workspace is read from, each with the address that the user gave it."""
_VALUE = Prepared(
    select(state_values.c.value).where(
        state_values.c.topic == bindparam("topic"), state_values.c.name == bindparam("name")
    )
)


class StateStore:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._put = db.upsert(state_values)

    def get(self, topic: str, name: str, default: Any = None) -> Any:
        value = self._db.value(_VALUE, {"topic": topic, "name": name})
        return default if value is None else value

    def all(self, topic: str) -> dict[str, Any]:
        rows = self._db.rows(
            select(state_values.c.name, state_values.c.value)
            .where(state_values.c.topic == topic)
            .order_by(state_values.c.name)
        )
        return {row.name: row.value for row in rows}

    def put(self, topic: str, name: str, value: Any) -> None:
        self._db.write(self._put, {"topic": topic, "name": name, "value": value})

    def clear(self, topic: str) -> None:
        self._db.write(delete(state_values).where(state_values.c.topic == topic))


class KeptState(Generic[State]):
    """A struct whose fields are values of one topic. `save` writes those that have changed."""

    def __init__(self, store: StateStore, kind: type[State], topic: str, prefix: str = "") -> None:
        self._store, self._topic, self._prefix = store, topic, prefix
        stored = {name: store.get(topic, prefix + name) for name in kind.__struct_fields__}
        self.value = msgspec.convert({name: value for name, value in stored.items() if value is not None}, kind)
        self._saved = msgspec.to_builtins(self.value)

    def save(self) -> None:
        fields = msgspec.to_builtins(self.value)
        for name, value in fields.items():
            if value != self._saved[name]:
                self._store.put(self._topic, self._prefix + name, value)
        self._saved = fields
