import pytest

from dewdrop.errors import DewdropError, UsageError
from dewdrop.model import Analysis, Correction, Entities, FoundBy, Problem, QueuedRequest, Reason, RequestState
from dewdrop.store.figures import Changes, Figures
from dewdrop.store.schema import FORMAT_VERSION
from dewdrop.store.state import WORKSPACE
from dewdrop.store.workspace import Workspace
from dewdrop.urls import key_of
from tests.support.stored import SITE, store, text_document


def request(name, **fields):
    return QueuedRequest(url=SITE + name, key=name, crawl="c", **fields)


def published(workspace):
    return [(record.number, record.url.removeprefix(SITE)) for record in workspace.catalogue.published()]


def test_tasks_come_back_whole_by_priority_then_age(any_workspace):
    queue = any_workspace.queue
    search = request("c", priority=1, method="POST", body="q=%C3%A9", hints={"words": ["é"]})
    queue.add([(request("a"), None), (request("b"), None), (search, None), (request("x"), Problem(Reason.TRAP))])
    queue.add([(request("a", priority=9), None)])
    first = queue.lease("c")
    assert (first.key, first.method, first.body, first.hints) == ("c", "POST", "q=%C3%A9", {"words": ["é"]})
    assert [queue.lease("c").key, queue.lease("c").key, queue.lease("c")] == ["a", "b", None]


def test_a_dead_process_s_leases_and_passing_failures_are_reopened(any_workspace):
    queue = any_workspace.queue
    queue.add((request(name), None) for name in "abcd")
    _, down, missing, done = (queue.lease("c") for _ in "abcd")
    queue.acknowledge(down, RequestState.FAILED, Problem(Reason.UNREACHABLE))
    queue.acknowledge(missing, RequestState.FAILED, Problem(Reason.BROKEN))
    queue.acknowledge(done, RequestState.DONE)
    queue.reopen("c", [Reason.UNREACHABLE])
    assert [entry.request.key for entry in queue.entries("c", RequestState.QUEUED)] == ["a", "b"]


def test_a_failed_transaction_stores_nothing(any_workspace):
    with pytest.raises(ZeroDivisionError), any_workspace.transaction():
        store(any_workspace, SITE + "a", text_document("A", "Mills"), body=b"Mills")
        _ = 1 / 0
    assert published(any_workspace) == []
    assert store(any_workspace, SITE + "b", text_document("B", "Locks")) == 1


def test_identical_pages_are_one_record_until_the_first_goes(any_workspace):
    for name in ("a", "b", "c"):
        store(any_workspace, SITE + name, text_document("Same", "Canals"))
    assert published(any_workspace) == [(1, "a")]
    any_workspace.records.mark_gone(key_of(SITE + "a"), any_workspace.crawls.all()[0])
    assert published(any_workspace) == [(2, "b")]
    store(any_workspace, SITE + "b", text_document("Same", "Locks"))
    assert published(any_workspace) == [(2, "b"), (3, "c")]


def test_a_refresh_keeps_numbers_and_counts_changes(any_workspace):
    for name in ("kept", "edited", "removed"):
        store(any_workspace, SITE + name, text_document(name, name))
    crawl = any_workspace.crawls.begin_recrawl(any_workspace.crawls.all()[0])
    for name, text in (("added", "new"), ("edited", "other words"), ("kept", "kept")):
        store(any_workspace, SITE + name, text_document(name, text))
    assert [url for _, url, _ in any_workspace.records.unseen(crawl)] == [SITE + "removed"]
    any_workspace.records.mark_gone(key_of(SITE + "removed"), crawl)
    assert published(any_workspace) == [(1, "kept"), (2, "edited"), (4, "added")]
    assert Figures(any_workspace.db).changes() == Changes(new=1, changed=1, gone=1)


def test_a_correction_outlasts_a_change_to_the_page(any_workspace):
    number = store(any_workspace, SITE + "a", text_document("Untitled", "Mills"))
    any_workspace.records.correct(number, Correction("The mills", dropped_names=["Click Here"]))
    store(any_workspace, SITE + "a", text_document("Untitled", "Mills of Leeds"))
    names = Entities(people=["Click Here"], places=["Leeds"])
    analysis = Analysis("Untitled", entities=names, friendly_title="Untitled Click Here", friendly_path="discover/1/é")
    any_workspace.records.put_analyses({number: analysis})
    [record] = any_workspace.catalogue.published()
    assert (record.title, record.friendly_title) == ("The mills", "The mills")
    assert record.entities == Entities(places=["Leeds"])
    assert record.friendly_url == SITE + "discover/1/mills"


def test_a_row_s_address_is_its_discovery_page(any_workspace):
    store(any_workspace, SITE + "find", text_document("Row", "A1"), key="row", found_by=FoundBy.ROW)
    [record] = any_workspace.catalogue.published()
    assert (record.url, record.found_at) == (SITE + "rdfa/1.html", SITE + "find")


def test_a_second_writer_is_refused(any_workspace):
    with Workspace(any_workspace.folder) as other:
        with any_workspace.lock():
            assert other.busy
            with pytest.raises(DewdropError, match="Another Dewdrop job"), other.lock():
                pass
        assert not other.busy


def test_jobs_that_share_a_database_never_share_a_crawl(tmp_path, postgres_url):
    with (
        Workspace(tmp_path / "one", database=postgres_url) as one,
        Workspace(tmp_path / "two", database=postgres_url) as two,
        one.lock(shared=True),
    ):
        with two.lock(shared=True):
            assert [one.locks.claim("a"), two.locks.claim("a"), two.locks.claim("b")] == [True, False, True]
            assert not one.locks.stop_sharing()
        assert one.locks.stop_sharing()


def test_a_newer_format_is_refused(any_workspace):
    any_workspace.state.put(WORKSPACE, "format", FORMAT_VERSION + 1)
    with pytest.raises(DewdropError, match="newer Dewdrop"):
        Workspace(any_workspace.folder)


def test_a_damaged_database_is_explained(tmp_path):
    (tmp_path / "workspace.db").write_bytes(b"not a database" * 100)
    with pytest.raises(DewdropError, match="not a database"):
        Workspace(tmp_path)


def test_a_password_is_never_repeated(tmp_path, postgres_url):
    for wrong in (postgres_url.replace("hush", "secret"), "mysql://me:secret@host/name", "secret"):
        with pytest.raises(DewdropError) as caught:
            Workspace(tmp_path, database=wrong)
        assert "secret" not in str(caught.value)
    Workspace(tmp_path, database=postgres_url).close()
    assert (tmp_path / "database.url").stat().st_mode & 0o077 == 0


def test_a_collection_is_not_hidden_by_another_database(workspace, postgres_url):
    with pytest.raises(UsageError, match="of its own"):
        Workspace(workspace.folder, database=postgres_url)
