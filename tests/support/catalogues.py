"""Made-up catalogues whose words, class names and order of fields come from a seed."""

import random
from dataclasses import dataclass, field

SYLLABLES = ("ka", "lo", "mi", "ren", "tu", "vas", "ne", "shi", "por", "da", "gul", "fe", "ix", "om", "bre", "zo")
SIZE, PAGE = 24, 8
ROWS = {
    "definitions": ("<dl class='{0}'>{1}</dl>", "<dt>{0}</dt><dd>{1}</dd>"),
    "cells": ("<table class='{0}'>{1}</table>", "<tr><td>{0}</td><td>{1}</td></tr>"),
    "lines": ("<div class='{0}'>{1}</div>", "<p><b>{0}:</b> {1}</p>"),
    "headings": ("<section class='{0}'>{1}</section>", "<h3>{0}</h3><div>{1}</div>"),
}


def words(rng, count):
    return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(count))


@dataclass
class Item:
    title: str
    maker: str
    year: str
    code: str
    note: str

    @property
    def values(self):
        return [self.maker, self.year, self.code, self.note]


def items(count=SIZE):
    """The same in every catalogue."""
    rng = random.Random(0)
    return [
        Item(
            words(rng, rng.randint(2, 4)).capitalize(),
            words(rng, 2).title(),
            str(rng.randint(1820, 1960)),
            f"AB {number + 1}/{rng.randint(10, 99)}",
            f"{words(rng, rng.randint(14, 30)).capitalize()}.",
        )
        for number in range(count)
    ]


@dataclass
class Catalogue:
    seed: int = 0
    layout: str = "definitions"
    essays: int = 0
    states_total: bool = True
    size: int = SIZE
    labels: list[str] = field(default_factory=list)
    """Of the maker, year, code and note."""

    def __post_init__(self):
        rng = self.rng = random.Random(self.seed)
        self.items = items(self.size)
        self.labels = self.labels or [words(rng, 1).capitalize() + "aeio"[at] for at in range(4)]
        self.order = rng.sample(range(4), 4)
        self.name, self.noun, self.further = words(rng, 2).title(), words(rng, 1), words(rng, 1)
        self.folder, self.shelf, self.news, *self.classes = (words(rng, 1) + end for end in "bcdfghjk")

    def frame(self, title, body, head=""):
        menu = f"<a href='/'>{self.name}</a> <a href='/{self.shelf}/1'>{self.noun}</a>"
        parts = zip(self.classes, (menu, body, f"© {self.name}"), strict=False)
        inner = "".join(f"<div class='{name}'>{part}</div>" for name, part in parts)
        return f"<!doctype html><html><head><title>{title} | {self.name}</title>{head}</head><body>{inner}</body>"

    def address(self, number):
        return f"/{self.folder}/{number + 1}"

    def rows(self, pairs):
        outer, row = ROWS[self.layout]
        return outer.format(self.classes[3], "".join(row.format(*pair) for pair in pairs))

    def body(self, number, item):
        pairs = [(self.labels[at], item.values[at]) for at in self.order]
        return f"<h1>{item.title}</h1><img src='/pictures/{number + 1}.jpg'>{self.rows(pairs)}"

    def item_page(self, number, item):
        return self.frame(item.title, self.body(number, item))

    def lists(self):
        for page, start in enumerate(range(0, self.size, PAGE), 1):
            shown = list(enumerate(self.items))[start : start + PAGE]
            entries = "".join(f"<li><a href='{self.address(number)}'>{item.title}</a></li>" for number, item in shown)
            total = f"<p>{start + 1}-{start + len(shown)} / {self.size}</p>" if self.states_total else ""
            more = f"<p><a href='/{self.shelf}/{page + 1}'>{self.further}</a></p>" if start + PAGE < self.size else ""
            body = f"<h1>{self.noun}</h1>{total}<ul class='{self.classes[4]}'>{entries}</ul>{more}"
            yield f"/{self.shelf}/{page}", self.frame(self.noun, body)

    def essay_pages(self):
        """Each has a byline, a date and a picture, as an item has."""
        rng = random.Random(self.seed + 1)
        for number in range(self.essays):
            title = words(rng, 4).capitalize()
            prose = "".join(f"<p>{words(rng, 60).capitalize()}.</p>" for _ in range(rng.randint(3, 6)))
            byline = f"<p><span>{words(rng, 2).title()}</span> <time>2019-0{number % 9 + 1}-1{number % 9}</time></p>"
            body = f"<article><h1>{title}</h1>{byline}<img src='/pictures/news-{number}.jpg'>{prose}</article>"
            yield f"/{self.news}/{title.lower().replace(' ', '-')}", self.frame(title, body)

    def pages(self):
        essays = dict(self.essay_pages())
        news = "".join(f"<li><a href='{path}'>{path.rpartition('/')[2]}</a></li>" for path in essays)
        welcome = f"<h1>{self.name}</h1><p>{words(random.Random(self.seed), 30)}</p><ul>{news}</ul>"
        own = {self.address(number): self.item_page(number, item) for number, item in enumerate(self.items)}
        return {"/": self.frame(self.name, welcome), **dict(self.lists()), **own, **essays}


class OnePage(Catalogue):
    """Its items are entries on one page."""

    def pages(self):
        entries = "".join(
            f"<div class='{self.classes[4]}'><h2>{item.title}</h2>"
            f"{self.rows((self.labels[at], item.values[at]) for at in self.order)}</div>"
            for item in self.items
        )
        welcome = f"<h1>{self.name}</h1><p>{words(random.Random(self.seed), 30)}</p>"
        return {"/": self.frame(self.name, welcome), f"/{self.shelf}/1": self.frame(self.noun, entries)}


def published_items(workspace):
    return [record for record in workspace.catalogue.published() if record.kind == "item"]


def stated(record, term=None):
    """The values of one term, or of all but the title."""
    return [one.value for one in record.fields if (one.term != "title" if term is None else one.term == term)]
