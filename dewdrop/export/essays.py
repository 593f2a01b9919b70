"""A record's own content as sanitised HTML: its stored page, less the site's template and what curators took back."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from html import escape
from itertools import pairwise

import nh3

from dewdrop.escaping import paragraphs
from dewdrop.export.description import Description
from dewdrop.export.direction import direction_of
from dewdrop.export.redaction import JOINT, Redactor
from dewdrop.export.runs import TextRun, Wrapper, runs_of
from dewdrop.extract.blocks import HEADINGS
from dewdrop.extract.html import addresses_of, parse
from dewdrop.extract.markup import as_markup
from dewdrop.extract.media import media_of
from dewdrop.metadata.stated import letters
from dewdrop.model import Page, RecordKind
from dewdrop.store.records import Stored
from dewdrop.store.withheld_words import OMISSION
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of

NewAddress = Callable[[str], str]
"""From an old absolute address to its new one. If that is empty, a link becomes plain text and a picture goes."""

ID_PREFIX = "at-"  # Keeps an essay's anchors apart from the ids of the page around it.
MIN_FOUND = 0.8  # If a stored page has less of the record's text than this, the text is given without its markup.
MIN_ARTICLE = 1000  # Characters. An item with this much beside its fields is an article.
MAX_RUNS_A_CELL = 3  # On average. Fuller cells lay out a page, and hold no data.
_TABLE = frozenset({"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"})
_TEXT_BLOCKS = frozenset({"p", "div", "blockquote", "figcaption", "ul", "ol", "dl", "pre", "table"}) | HEADINGS
_INLINE = "a abbr b bdi br cite code del dfn em i img ins kbd mark q s small span strong sub sup u var"
_TAGS = {*_INLINE.split(), *_TABLE, *_TEXT_BLOCKS, "figure", "li", "dt", "dd"}
_ATTRIBUTES = {
    "*": {"id", "lang", "dir"},
    "a": {"href"},
    "img": {"src", "alt", "loading"},
    "ol": {"start", "type", "reversed"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
}
_CLEANER = nh3.Cleaner(tags=_TAGS, attributes=_ATTRIBUTES, url_schemes={"http", "https", "mailto"}, link_rel=None)


def _pieces(text: str) -> list[str]:
    return [piece for piece in map(letters, JOINT.split(text)) if piece]


class Essays:
    """Make one for a whole export."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.redactor = workspace, Redactor(workspace)

    def html(self, description: Description, address_for: NewAddress, picture_for: NewAddress | None = None) -> str:
        """All of a page but its title. Of an item, only what its fields and files do not hold. Headings start at h2.

        `picture_for` takes the pictures, if they are not to go through `address_for` too.
        """
        record, workspace = description.record, self._workspace
        is_whole = record.kind == RecordKind.PAGE and not workspace.records.correction(record.number).values
        lines = [
            line
            for line in (description.paragraphs if is_whole else description.prose)
            if line != description.title and not self.redactor.is_dropped_name(record, line)
        ]
        if not lines and not is_whole:
            return ""
        stored = next(workspace.records.documents([record.number]), None)
        plain = _plain(record.found_at, lines, stored)
        for page, said in ((self._page(stored), self._as_stored(description, lines)), (plain, lines)):
            if page:
                draft = _Draft(page, description, self.redactor, address_for, picture_for or address_for)
                if draft.choose(said) >= MIN_FOUND:
                    break
        draft.choose_pictures(workspace)
        return _CLEANER.clean(draft.written())

    def _as_stored(self, description: Description, lines: list[str]) -> list[str]:
        """The lines as the page has them, before any title was corrected or withheld."""
        record = description.record
        is_changed = record.omits_withheld or record.retitled_text
        analysis = self._workspace.records.analyses([record.number])[record.number] if is_changed else None
        if not analysis or len(stored := paragraphs(analysis.text)) != len(description.paragraphs):
            return lines
        wanted = set(lines)
        return [old for old, new in zip(stored, description.paragraphs, strict=True) if new in wanted]

    def _page(self, stored: Stored | None) -> Page | None:
        if not stored or stored.document.media_type != "text/html":
            return None
        document = stored.document
        if not (document.views or document.is_entry) and (body := self._workspace.pages.body(stored.body)):
            return Page(stored.url, body, f"text/html; charset={document.encoding}")
        return _as_page(stored.url, document.views[0] if document.views else as_markup(document))


def _as_page(url: str, html: str) -> Page:
    return Page(url, html.encode(errors="replace"), "text/html; charset=utf-8")


def _plain(url: str, lines: Sequence[str], stored: Stored | None) -> Page:
    headings = {block.text for block in stored.document.blocks if block.tag in HEADINGS} if stored else set()
    return _as_page(
        url, "".join("<{0}>{1}</{0}>".format("h2" if one in headings else "p", escape(one)) for one in lines)
    )


class _Draft:
    def __init__(
        self, page: Page, description: Description, redactor: Redactor, address_for: NewAddress, picture_for: NewAddress
    ) -> None:
        tree = parse(page)
        self._addresses = addresses_of(tree, page.url, page.content_type.rpartition("=")[2] or "utf-8")
        self._record, self._redactor = description.record, redactor
        self._address_for, self._picture_for = address_for, picture_for
        self._runs = runs_of(tree)
        self._tables: set[Wrapper] = set()
        self._pictures: dict[Wrapper, str] = {}
        self._levels: list[str] = []
        self._texts: dict[Wrapper, list[str]] = defaultdict(list)

    def choose(self, lines: Sequence[str]) -> float:
        """Mark the runs that say these lines, and return the share of the lines that was found."""
        wanted = Counter(piece for line in lines for piece in _pieces(line))
        said = {run: _pieces(run.text) for run in self._runs if run.text}
        shown = Counter(piece for pieces in said.values() for piece in pieces)
        whole = "".join(wanted)
        likely = [run for run, pieces in said.items() if pieces and all(piece in wanted for piece in pieces)]
        for run in likely:
            run.is_kept = any(shown[piece] <= wanted[piece] for piece in said[run])
        # A menu may repeat a line of the text. The line is the one that stands by the rest, or else in no menu.
        order, candidates = list(said), {run for run in likely if not run.block.is_in_menu}
        for runs in (order, order[::-1]):
            for before, run in pairwise(runs):
                run.is_kept |= before.is_kept and (run in candidates or not (said[run] or run.block.is_in_menu))
        found = {piece for run in order if run.is_kept for piece in said[run]}
        for run in sorted(likely, key=lambda run: run not in candidates):
            if not found.issuperset(said[run]):
                run.is_kept = True
                found.update(said[run])
        self._choose_tables()
        # Old pages part their paragraphs with two line breaks.
        for before, run in pairwise(self._runs):
            is_blank = not run.text and all(isinstance(part, str) or part.tag == "br" for _, part in run.parts)
            run.is_kept |= is_blank and bool(before.text) and before.is_kept and before.block is run.block
        return sum(map(len, found)) / len(whole) if whole else 1.0

    def _choose_tables(self) -> None:
        """A table of data stays whole, though other pages may have the same heads."""
        tables: dict[Wrapper, list[TextRun]] = {}
        for run in self._runs:
            if run.text and run.block.table:
                tables.setdefault(run.block.table, []).append(run)
        outer = {table.parent.table for table in tables if table.parent}
        for table, runs in tables.items():
            cells, kept = {run.block.cell for run in runs}, [run for run in runs if run.is_kept]
            is_data = table not in outer and len(runs) <= MAX_RUNS_A_CELL * len(cells)
            if is_data and len({run.block.cell for run in kept}) > 1 and 2 * len(kept) >= len(runs):
                self._tables.add(table)
                for run in runs:
                    run.is_kept |= self._record.kind == RecordKind.PAGE and not (
                        self._redactor.is_dropped_name(self._record, run.text) or run.block.is_in_menu
                    )

    def choose_pictures(self, workspace: Workspace) -> None:
        """Those among the text. A page also has those that adjoin its text, unless they only dress the site."""
        is_page, own = self._record.kind == RecordKind.PAGE, {file.url for file in self._record.files}
        before, after = _follows_kept(self._runs), _follows_kept(self._runs[::-1])
        kept = [at for at, run in enumerate(self._runs) if run.is_kept] or [0]
        is_long = sum(len(run.text) for run in self._runs if run.is_kept) >= MIN_ARTICLE
        hidden: set[Wrapper | None] = set()
        for at, run in enumerate(self._runs):
            is_within = run.is_kept or (kept[0] < at < kept[-1] and (is_page or (run in before and run in after)))
            for element in (part for _, part in run.parts if isinstance(part, Wrapper) and part.tag != "br"):
                if element.tag != "img":
                    url = self._addresses.resolve(element.node.attrs.get("src") or "") or ""
                    if is_within and not element.is_in_menu and not self._redactor.hides(url):
                        self._pictures[element] = self._address_for(url)
                    continue
                for media in media_of(element.node, self._addresses.resolve, "", ""):
                    urls = [url for url in (media.url, media.largest) if url]
                    if any(map(self._redactor.hides_picture, urls)) or self._redactor.hides(self._target(element)):
                        hidden.add(element.figure)
                        continue
                    saved = workspace.files.get(key_of(media.url))
                    is_near = is_within or (is_page and (run in before or run in after))
                    is_content = (
                        is_near and not element.is_in_menu and (run.is_kept or not (saved and saved.is_requisite))
                    )
                    # An item's own pictures are shown apart, and here too if they illustrate its text.
                    if is_content if own.isdisjoint(urls) else is_page or (is_within and (is_long or element.figure)):
                        self._pictures[element] = next(filter(None, map(self._picture_for, urls)), "")
        figures = {element.figure for element, address in self._pictures.items() if address}
        for run in self._runs:
            if figure := run.block.figure:
                run.is_kept = figure not in hidden and (run.is_kept or figure in figures)

    def _target(self, element: Wrapper) -> str:
        reference = (element.link.node.attrs.get("href") or "").strip() if element.link else ""
        return (self._addresses.is_elsewhere(reference) and self._addresses.resolve(reference)) or ""

    def _href(self, link: Wrapper) -> str:
        reference = (link.node.attrs.get("href") or "").strip()
        fragment = "" if self._addresses.route(reference) else reference.partition("#")[2]
        if not (url := self._target(link)):
            return reference if reference.startswith("mailto:") else f"#{ID_PREFIX}{fragment}" if fragment else ""
        address = "" if self._redactor.hides(url) else self._address_for(url)
        is_moved_page = address != url and address.endswith(".html")
        return f"{address}#{ID_PREFIX * is_moved_page}{fragment}" if address and fragment else address

    def _tag(self, element: Wrapper) -> str:
        """What it becomes, if anything."""
        tag = element.tag
        if tag in _TABLE and element.table not in self._tables:
            return "div" if tag in ("td", "th", "caption") else ""
        if tag in HEADINGS:
            return f"h{min(6, 2 + self._levels.index(tag))}" if tag in self._levels else "div"
        return tag if tag in _TAGS else "div" if element.is_block and tag not in ("html", "body") else ""

    def _opening(self, element: Wrapper, tag: str) -> str:
        said = element.node.attributes
        values = {name: said.get(name) for name in ("lang", "dir", *sorted(_ATTRIBUTES.get(tag, ())))}
        if name := said.get("id") or (tag == "a" and said.get("name")):
            values["id"] = ID_PREFIX + name if self._redactor.label(self._record, name) == name else ""
        if tag == "a":
            values["href"] = self._href(element)
        elif tag in _TEXT_BLOCKS:
            values["dir"] = values["dir"] or direction_of("".join(self._texts.get(element, ())))
        return f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in values.items() if value) + ">"

    def _embedded(self, element: Wrapper) -> str:
        address, said = escape(self._pictures[element]), element.node.attrs
        words = self._redactor.label(self._record, said.get("alt") or said.get("title") or "", self._target(element))
        if element.tag != "img":
            return address and f'<a href="{address}">{escape(words) or address}</a>'
        if address:
            return f'<img src="{address}" alt="{escape(words)}" loading="lazy">'
        # The picture was not saved, but it may have been the only way to the page that it leads to.
        return f"{escape(words)} " if words and element.link and self._href(element.link) else ""

    def _contents(self, run: TextRun) -> list[tuple[Wrapper, str]]:
        """Each piece of HTML that the run gives, with the element that holds it."""
        texts = [(holder, part) for holder, part in run.parts if isinstance(part, str)] if run.is_kept else []
        linked = [(self._target(holder), text) for holder, text in texts]
        redacted = iter(self._redactor.redacted(self._record, linked))
        contents: list[tuple[Wrapper, str]] = []
        for holder, part in run.parts:
            if isinstance(part, str):
                html = escape(next(redacted), quote=False) if run.is_kept else ""
            elif part.tag == "br":
                html = "<br>" * (run.is_kept or any(html.strip() for _, html in contents))
            elif part.tag == "a":
                html = self._opening(part, "a") + "</a>" if run.is_kept else ""
            else:
                html = self._embedded(part) if part in self._pictures else ""
            contents += [(holder, html)] if html else []
        if "".join(html for _, html in contents).strip() == OMISSION or not (contents or run.text or run.block.cell):
            contents = []
        # An empty cell keeps its neighbours in their columns.
        return contents or (
            [(run.block, "")] if run.block.cell is run.block and run.block.table in self._tables else []
        )

    def written(self) -> str:
        html, opened = list[str](), dict[Wrapper, str]()
        contents = [content for run in self._runs for content in self._contents(run)]
        # An item's last headings stood over its fields or over parts of the template.
        while contents and self._record.kind != RecordKind.PAGE and contents[-1][0].heading:
            contents.pop()
        for holder, content in contents:
            self._texts[holder.block] += [] if content.startswith("<") else [content]
        self._levels = sorted({holder.heading for holder, _ in contents} - {""})
        # What encloses the whole is the site's layout.
        frame = (
            set.intersection(*(set(holder.lineage()) for holder, _ in contents[:1] + contents[-1:])) if contents else ()
        )
        for holder, content in contents:
            path = holder.lineage(until=opened)
            while opened and next(reversed(opened)) is not (path[0].parent if path else holder):
                html.append(opened.popitem()[1])
            for element in path:
                tag = self._tag(element)
                tag = "" if tag == "div" and element in frame and element is not holder.block else tag
                html.append(tag and self._opening(element, tag))
                opened[element] = tag and f"</{tag}>"
            html.append(content)
        return "".join([*html, *reversed(opened.values())])


def _follows_kept(runs: Sequence[TextRun]) -> set[TextRun]:
    """The runs whose nearest earlier text is kept."""
    found, is_kept = set(), False
    for run in runs:
        is_kept = run.is_kept if run.text else is_kept
        found.update([run] * is_kept)
    return found
