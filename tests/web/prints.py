"""A made-up print room, put into a workspace without a crawl. Dewdrop misreads it in ways that teaching can mend."""

import json

from dewdrop.extract.reader import read
from dewdrop.jobs.survey.survey import survey
from dewdrop.model import Page
from tests.support.stored import SITE, store

SUBJECTS = ("Mill", "Bridge", "Harbour", "Quarry", "Chapel", "Market", "Canal", "Forge", "School", "Station")
MAKERS = ("Ann Hall", "Thomas Reed", "Ada Okafor", "Piet Visser")
TOWNS = ("Leeds", "York", "Hull", "Whitby", "Ripon")
SIZE = 12


def title_of(number):
    return f"{SUBJECTS[number % 10]} in {('spring', 'snow', 'flood')[number // 10 % 3]}"


def page(title, body, head=""):
    return f"""<!doctype html><html lang="en"><head><title>{title} · Print Room</title>{head}</head><body>
        <nav><a href="/">Home</a> <a href="/list">Prints</a> <a href="/donors">Donors</a></nav>
        <div id="content"><h1>{title}</h1>{body}</div></body></html>"""


def item(number, head="", extra=""):
    """The year of the print is part of its imprint. On the first page, it is the year of purchase too."""
    body = f"""<dl><dt>Engraver</dt><dd>{MAKERS[number % 4]}</dd>
        <dt>Bought</dt><dd>{1900 + 7 * number}</dd>
        <dt>Imprint</dt><dd>{TOWNS[number % 5]}, {1900 - number}</dd>
        <dt>Shelf</dt><dd>Box {number + 3}</dd></dl>{extra}"""
    return page(title_of(number), body, head)


def pages():
    links = "".join(f'<li><a href="/prints/{n}">{title_of(n)}</a></li>' for n in range(SIZE))
    gifts = "".join(
        f'<div class="gift"><p class="who">{maker} of {town}</p><p class="what">Gave a folder</p></div>'
        for maker, town in zip(MAKERS, TOWNS, strict=False)
    )
    return {
        **{f"prints/{n}": item(n) for n in range(SIZE)},
        "": page("Welcome", "<p>The prints of the valley.</p>"),
        "list": page("Prints", f'<ul>{links}</ul><p><a href="/list">Start</a> <a href="#">Onward</a></p>'),
        "donors": page("Donors", f"<section>{gifts}</section>"),
    }


def fill(workspace, more=None):
    """Returns each page's record number, by path."""
    numbers = {}
    for path, markup in (pages() | (more or {})).items():
        body = markup.encode()
        numbers[path] = store(workspace, SITE + path, read(Page(SITE + path, body, "text/html; charset=utf-8")), body)
    survey(workspace)
    return numbers


def values(workspace, number, term):
    """What the plan reads now."""
    survey(workspace)
    return [one.value for one in workspace.plans.found([number])[number].findings.fields or () if one.term == term]


def mark(client, number, says, words="", column="", text="", nth=0):
    """As the screen makes one, when the user clicks some words."""
    texts = [one for one in client.page(f"/teach/{number}/page").css("dewdrop-text") if words and words in one.text()]
    part = texts[nth].attributes["data-dewdrop-part"] if words else ""
    return {"record": number, "says": says, "part": part, "column": column, "text": text or words}


def try_marks(client, *marks):
    return client.send(f"/teach/{marks[0]['record']}/preview", marks=json.dumps(marks)).json


def save_marks(client, *marks):
    return client.send(f"/teach/{marks[0]['record']}", marks=json.dumps(marks)).json
