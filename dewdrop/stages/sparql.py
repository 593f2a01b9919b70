"""Answering a SPARQL query from a workspace, and from nowhere else."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

from dewdrop.errors import DewdropError, UsageError
from dewdrop.options.semweb import PREFIXES
from dewdrop.stages.sparql_index import Index
from dewdrop.store.workspace import Workspace

Answer = QuerySolutions | QueryBoolean | QueryTriples

MAX_LENGTH = 1_000_000
MAX_NESTING = 100

_UPDATE = re.compile(r"(?:^|[\s>])(?:insert|delete|load|clear|drop|create|copy|move|add)\s", re.I)
_FORM = re.compile(r"\b(?:select|ask|construct|describe)\b", re.I)
_PLACE = re.compile(r"error at (\d+):(\d+): (.*)", re.S)


def _without(keyword: str, query: str) -> str:
    """The word is misspelt wherever it stands. In a name or a text that is harmless; a keyword no longer parses."""
    return re.sub(keyword, lambda match: match[0][:-1] + ("Q" if match[0][-1].isupper() else "q"), query, flags=re.I)


def _fault(query: str) -> str:
    """The engine's own parser judges the query, on an empty store, so no spelling can mean more to it than to us."""
    try:
        Store().query(query, prefixes=PREFIXES)
    except SyntaxError as error:
        return str(error)
    except (OSError, RuntimeError) as error:
        raise UsageError(f"The query cannot be answered: {error}.") from None
    return ""


def _check(query: str) -> str:
    """Return a twin of the query that is safe to try: Oxigraph would send a SERVICE clause over the network."""
    nesting = max(accumulate(1 if mark in "{([" else -1 for mark in re.findall(r"[][{}()]", query)), default=0)
    if len(query) > MAX_LENGTH or nesting > MAX_NESTING:
        raise UsageError(f"A query can have {MAX_LENGTH:,} characters and {MAX_NESTING} levels of brackets at most.")
    twin = _without("service", query)
    if not (fault := _fault(twin)):
        return twin
    if re.search(r"(?<![\w?$:/#])service\s*(?:silent\s*)?(?:<[^<>]*>|[?$]\w+|\w*:\w*)\s*\{", query, re.I):
        raise UsageError("SERVICE is not supported: a query reads only the workspace. Crawl that source first.")
    if _UPDATE.search(query) and not _FORM.search(query):
        raise UsageError("A query can only read: use SELECT, ASK, CONSTRUCT or DESCRIBE.")
    if place := _PLACE.match(fault):
        expected = " ".join(place[3].split())
        fault = f"see line {place[1]}, up to column {place[2]}" + (f" ({expected})" if len(expected) < 80 else "")
    raise UsageError(f"The query is not valid SPARQL: {fault}.")


@contextmanager
def answer(workspace: Workspace, query: str) -> Iterator[Answer]:
    """The default graph is the memory and all sources together, unless the query chooses its own with FROM."""
    chooses_graphs = bool(_fault(_without("from", _check(query))))
    with Index(workspace).opened() as store:
        try:
            yield store.query(query, prefixes=PREFIXES, use_default_graph_as_union=not chooses_graphs)
        except RuntimeError as error:
            raise DewdropError(f"The query cannot be answered: {error}.") from None
