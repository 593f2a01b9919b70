"""What was not saved, as gaps and by item."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from dewdrop.escaping import agreeing
from dewdrop.model import FileRole, Gap, Problem, Reason
from dewdrop.sources.files.hints import FILE, FileHints, FileStep
from dewdrop.sources.files.wanted import ItemNeeds
from dewdrop.sources.links.hosts import host_gap, is_cited
from dewdrop.sources.links.scoped import ScopedSource
from dewdrop.store.completeness import REMEDIES
from dewdrop.store.item_files import FileFault, ItemFiles, LackingItem
from dewdrop.urls import site_of

PLAYER, FLAWED, MISSING, OTHER_HOST, WAITING = "player", "flawed-file", "missing-file", "other-host", "not-fetched"
_ASK = "Ask the site's owner for them."
_GAPS = {
    PLAYER: (
        "player or viewer has no file that could be saved",
        "players or viewers have no file behind them that could be saved",
        _ASK,
    ),
    FLAWED: (
        "file was saved, but is not whole",
        "files were saved, but are not whole",
        f"The report says what each lacks. {_ASK}",
    ),
    MISSING: (
        "file is missing from the server",
        "files are missing from the server",
        f"{_ASK} The report lists them under broken links.",
    ),
}
_FETCH = "Connect to the internet, so that FFmpeg can be fetched. Then run the same command again."
_OUTSIDE = "Add --outside-files, which takes the items' own files and nothing else."


class Shortfall:
    def __init__(self, source: ScopedSource, items: Sequence[ItemNeeds]) -> None:
        self._source, self._items, self._workspace = source, items, source.workspace
        self._faults: dict[str, FileFault] = {}
        """By the key of the file."""
        self._gaps: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        """The addresses that share a reason, and a host if that is the reason."""
        self._lacks_part: set[str] = set()
        self._read_queue()
        self.lacking = [
            LackingItem(item.number, item.url, faults) for item in items if (faults := list(self._faults_of(item)))
        ]

    def _read_queue(self) -> None:
        for request, _, problem in self._workspace.queue.entries(self._source.name, reasons=list(Reason)):
            hints = request.hints_as(FileHints)
            is_needed = request.label == FILE or hints.step not in (None, FileStep.PREVIEW)
            if not problem or problem.reason == Reason.REDIRECTED or not is_needed:
                continue
            key = self._source.key(url := hints.whole or hints.origin or request.url)
            # Each run joins under a new request, so the failure of an earlier one may be over.
            if key in self._faults or (hints.step == FileStep.JOIN and self._workspace.files.get(key)):
                continue
            self._faults[key] = fault = _fault(url, request.url, problem, bool(hints.step))
            self._lacks_part.update([key] if hints.step else [])
            is_counted_by_queue = request.label == FILE and problem.reason in REMEDIES
            if not is_counted_by_queue and (hints.is_item or not is_cited(request.url)):
                whose = FILE if hints.is_item else ""
                group = (fault.reason, f"{whose} {site_of(request.url)}" if fault.reason == OTHER_HOST else "")
                self._gaps[group][request.url if fault.reason == OTHER_HOST else url] = None

    def _faults_of(self, item: ItemNeeds) -> Iterator[FileFault]:
        found = [FileFault(url, PLAYER, "a player or viewer whose file could not be found") for url in item.players]
        files = {file.url: (file, saved) for file, saved in self._workspace.files.expand(item.files, self._source.key)}
        for file, saved in files.values():
            key = self._source.key(file.url)
            if saved and saved.flaw:
                found.append(FileFault(file.url, FLAWED, saved.flaw))
            elif key in self._faults and (not saved or key in self._lacks_part):
                yield self._faults[key]
            elif not saved and not self._workspace.pages.get(key):
                found.append(FileFault(file.url, WAITING, "not fetched yet"))
            elif not saved and file.role == FileRole.ORIGINAL:
                found.append(FileFault(file.url, PLAYER, "a web page came for a file"))
        for fault in found:
            self._gaps[fault.reason, ""][fault.url] = None
            yield fault

    def gaps(self) -> Iterator[Gap]:
        for (reason, where), urls in self._gaps.items():
            example = next(iter(urls))
            unsaved = agreeing(len(urls), "file was not saved", "files were not saved")
            if reason == OTHER_HOST:
                gap = host_gap(example, len(urls), f"{unsaved}, as {agreeing(len(urls), 'it is', 'they are')}", "")
                gap.remedy = _OUTSIDE if where.startswith(FILE) else gap.remedy
                yield gap
            elif reason in _GAPS:
                singular, plural, remedy = _GAPS[reason]
                yield Gap(reason, len(urls), example, remedy, agreeing(len(urls), singular, plural))
            elif reason != WAITING:
                remedy = _FETCH if reason == Reason.NEEDS_PROGRAM else REMEDIES.get(Reason(reason), _ASK)
                yield Gap(reason, len(urls), example, remedy, f"{unsaved}: {Reason(reason).explanation}")
            elif self._source.crawl.finished:
                yield Gap("not-saved", len(urls), example, _ASK, unsaved)

    def item_files(self) -> ItemFiles:
        return ItemFiles(len(self._items), len(self._items) - len(self.lacking), self.lacking)

    def saved_by_host(self) -> Counter[str]:
        return Counter(site_of(file.url) for file in self._workspace.files.all() if not file.part_of)


def _fault(url: str, asked: str, problem: Problem, is_part: bool) -> FileFault:
    if problem.reason == Reason.OUT_OF_SCOPE:
        return FileFault(url, OTHER_HOST, f"on another host, {site_of(asked)}")
    where = f", at {asked}" if is_part and asked != url else ""
    if problem.reason == Reason.BROKEN:
        return FileFault(url, MISSING, f"missing from the server ({problem.detail}){where}")
    return FileFault(url, problem.reason.value, f"{problem}{where}")
