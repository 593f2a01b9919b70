"""Analysis: from the documents that a crawl stored to each record's text, names, keywords and friendly names.

The result depends only on the documents and options, and on the friendly names already given. Everything costly
is cached by its input, so an analysis resumes by running again, and works only on what has changed.
"""

from contextlib import closing
from itertools import islice

from dewdrop.analysis import data, languages, reading
from dewdrop.analysis.describing import WordCounts
from dewdrop.analysis.reading import Settings
from dewdrop.errors import DewdropError
from dewdrop.jobs.analysis.batches import TICK_ITEMS, finished, local_workers
from dewdrop.jobs.analysis.changes import VERSION
from dewdrop.jobs.analysis.cluster import Cluster
from dewdrop.jobs.analysis.describe import Describer, Titles
from dewdrop.jobs.analysis.duplicates import mark_duplicates
from dewdrop.jobs.analysis.items import Cataloguer
from dewdrop.jobs.analysis.judge import judge_names
from dewdrop.jobs.analysis.pictures import read_pictures
from dewdrop.jobs.analysis.read import Reader
from dewdrop.jobs.analysis.reread import reread
from dewdrop.jobs.survey.rules import remember_rules
from dewdrop.jobs.survey.survey import survey
from dewdrop.model import Progress, digest, no_progress
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.curation import Curation
from dewdrop.store.readings import Readings
from dewdrop.store.search import Search
from dewdrop.store.state import WORKSPACE
from dewdrop.store.vocabulary import match_vocabulary
from dewdrop.store.workspace import Workspace
from dewdrop.workers import Executor, Workers

LOADING = "Loading language models"
LANGUAGE_SAMPLE = 50
"""How many records tell the site's usual language."""


def analyse(
    workspace: Workspace, options: AnalysisOptions, progress: Progress = no_progress, started: Executor | None = None
) -> None:
    """Bring every record's analysis and the search index up to date. The caller holds the workspace's lock.

    `started` is used in place of new workers.
    """
    remember_rules(workspace, options)
    # Always here, never on a cluster: it is this machine's programs that the files were waiting for.
    with closing(Workers()) as local:
        reread(workspace, local, progress)
    readings, stored = Readings(workspace.db), workspace.state
    survey(workspace, progress)
    total, state, is_analysed = readings.state()
    wanted = {"version": VERSION, "options": options.shaping_records(), "survey": workspace.plans.survey().inputs}
    wanted["judge"] = data.wants_judge()
    if not is_analysed or stored.get("analysis", "finished") != {**wanted, "records": state}:
        stored.put("analysis", "finished", None)
        site_keywords, complete = _analyse(workspace, options, total, progress, started) if total else ([], True)
        with workspace.transaction():
            stored.put(WORKSPACE, "site_keywords", site_keywords)
            match_vocabulary(workspace)
            if complete:
                stored.put("analysis", "finished", {**wanted, "records": readings.state()[1]})
    if options.read_pictures:
        read_pictures(workspace, progress)
    Search(workspace.db, workspace.catalogue).catch_up(progress)
    Curation(workspace).follow_items()


def _analyse(
    workspace: Workspace, options: AnalysisOptions, total: int, progress: Progress, started: Executor | None
) -> tuple[list[str], bool]:
    """Returns the site's keywords, and whether every record was analysed in full."""
    if not options.dask:
        data.install_for_analysis(progress)
    cataloguer = Cataloguer(workspace, progress)
    work = cataloguer.unread_characters
    executor: Executor = Cluster(options.dask) if options.dask else started or local_workers(work, options.analysers)
    with closing(executor):
        usual = _usual_language(workspace, executor, progress)
        reader = Reader(workspace, executor, Settings(usual, bool(options.dask)), progress)
        reader.read(cataloguer)
        del cataloguer
        if isinstance(executor, Workers) and executor.size > 1:
            executor.close()  # New ones start without spaCy, which is most of their memory and is needed no more.
        counts, titles, marks = WordCounts(), Titles(), {}
        for done, (number, found) in enumerate(Readings(workspace.db).current()):
            if done % TICK_ITEMS == 0:
                progress("Counting words and names", done, total)
            if found.content.left_out:
                continue
            counts.add(found)
            titles.add(found.content)
            if options.remove_duplicates and found.content.text and found.marks:
                marks[number] = found.marks
        duplicates = mark_duplicates(workspace, executor, marks, options.similarity, progress)
        is_judged = judge_names(workspace, executor, counts.names, options, progress)
        describer = Describer(workspace, executor, options, counts, progress)
        describer.describe(duplicates, titles)
    return counts.keywords(), is_judged and not (reader.incomplete or describer.incomplete)


def _usual_language(workspace: Workspace, executor: Executor, progress: Progress) -> str:
    first = islice(workspace.records.documents(), LANGUAGE_SAMPLE)
    samples = [(languages.sample(stored.document.text), stored.document.language) for stored in first]
    known: list[str] = workspace.state.get("analysis", "language", ["", ""])
    if known[0] != (sampled := digest(repr(samples))):
        usual = finished(executor.submit(reading.usual_language, samples), lambda: progress(LOADING, 0, None))
        if error := "cancelled" if usual.cancelled() else usual.exception():
            raise DewdropError(f"A worker could not start ({error!r}). Each needs Dewdrop and about 500 MB of memory.")
        workspace.state.put("analysis", "language", known := [sampled, usual.result()])
    return known[1]
