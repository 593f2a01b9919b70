"""The settings that last from one job to the next: the collection's, and each site's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dewdrop.options.forms import DICTIONARIES
from dewdrop.store.state import StateStore

COLLECTION = "collection"
"""The owner of the settings of analysis and export. Any other owner is a site, as `str(Scope)` names it."""
_TOPIC = "settings"


def _word_list(values: Mapping[str, Any]) -> Path | None:
    name = values.get("dictionary", "default")
    return None if name in DICTIONARIES else Path(name)


class LastingSettings:
    def __init__(self, folder: Path, state: StateStore) -> None:
        self._folder, self._state = folder, state

    def owners(self) -> list[str]:
        return list(self._state.all(_TOPIC))

    def of(self, owner: str) -> dict[str, Any]:
        """The values that have been chosen, by the names of their options."""
        values: dict[str, Any] = self._state.get(_TOPIC, owner, {})
        return values | {"dictionary": str(self._folder / path)} if (path := _word_list(values)) else values

    def put(self, owner: str, values: Mapping[str, Any]) -> None:
        if values == self.of(owner):
            return
        # A list inside the workspace is still found when that is moved.
        if (path := _word_list(values)) and path.is_relative_to(self._folder):
            values = {**values, "dictionary": f"./{path.relative_to(self._folder).as_posix()}"}
        self._state.put(_TOPIC, owner, dict(values))
