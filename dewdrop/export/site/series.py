"""The series, folders and chapters that hold records, each with its members in order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf

from dewdrop.model import Container, digest
from dewdrop.urls import key_of

TOP = "browse/contents"


@dataclass(eq=False)
class Series:
    title: str
    url: str
    stem: str
    """Its page, without the suffix."""
    parent: "Series | None" = None
    members: list["int | Series"] = field(default_factory=list)

    @property
    def page(self) -> str:
        return f"{self.stem}.html"

    @property
    def trail(self) -> list[tuple[str, str]]:
        """The title and page of each series down to this one."""
        return [*self.parent.trail, (self.title, self.page)] if self.parent else []


class Arrangement:
    def __init__(self, within: Mapping[int, list[Container]], title_of: Callable[[Container], str]) -> None:
        """A container for which `title_of` gives nothing is passed over, and its members move up."""
        self.top = Series("", "", TOP)
        self.all: dict[str, Series] = {}
        self.holder: dict[int, Series] = {}
        places: dict[int | Series, tuple[float, ...]] = {}
        titles: dict[tuple[str, str], str] = {}
        for number, containers in within.items():
            above, place = self.top, tuple[float, ...]()
            for container in containers:
                if (name := (container.url, container.title)) not in titles:
                    titles[name] = title_of(container)
                if titles[name]:
                    key = key_of(container.url) if container.url else digest(f"{above.stem} {container.title}")
                    if key not in self.all:
                        self.all[key] = Series(titles[name], container.url, f"{TOP}/{key[:12]}", above)
                        above.members.append(self.all[key])
                        places[self.all[key]] = place
                    above, place = self.all[key], ()
                place += (container.position or inf,)
            if above is not self.top:
                above.members.append(number)
                self.holder[number], places[number] = above, place
        self.neighbours: dict[int, tuple[int, int]] = {}
        """The records before and after each in its series, or 0."""
        for series in self.all.values():
            series.members.sort(key=places.__getitem__)
            numbers = [member for member in series.members if isinstance(member, int)]
            self.neighbours.update(zip(numbers, zip([0, *numbers], [*numbers[1:], 0], strict=False), strict=True))
