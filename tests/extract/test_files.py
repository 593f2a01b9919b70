"""PDF and office files, as LibreOffice writes them."""

import io
import json
import os
import subprocess
import sys
from concurrent.futures import Future

import pypdfium2 as pdfium
import pytest

from dewdrop.extract import programs
from dewdrop.extract.identity import content_hash
from dewdrop.extract.reader import read
from dewdrop.model import Page, Problem, Reason
from dewdrop.stages.reread import reread
from dewdrop.workers import Workers
from tests.support.programs import program, wait_until
from tests.support.stored import store

URL = "http://archive.test/get?id=1"
SOURCE = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0" xmlns:meta="urn:oasis:names:tc:opendocument:xmlns:meta:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"
 office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:meta><dc:title>Café minutes, Łódź</dc:title><meta:initial-creator>Zoë Marsh</meta:initial-creator></office:meta>
<office:body><office:text><text:h>Harbour committee</text:h>
<text:p>The café in Łódź opened beside the canal.</text:p><text:p>Warehouse<text:line-break/>Lighthouse</text:p>
<table:table><table:table-column table:number-columns-repeated="2"/><table:table-row>
<table:table-cell><text:p>Mills</text:p></table:table-cell><table:table-cell><text:p>Canals</text:p></table:table-cell>
</table:table-row></table:table><text:p><text:a xlink:href="http://archive.test/next.htm">Onward</text:a></text:p>
</office:text></office:body></office:document>"""
WORDS = "Harbour committee The café in Łódź opened beside the canal. Warehouse Lighthouse Mills Canals Onward"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    (folder / "minutes.fodt").write_text(SOURCE)
    (folder / "minutes.csv").write_text("Mill,1850\nCanal,12.5\n")
    command = [program("soffice"), "--headless", f"-env:UserInstallation={folder.as_uri()}/profile", "--convert-to"]
    files = {}

    def make(kind, source="minutes.fodt"):
        if kind not in files:
            subprocess.run([*command, kind, source], cwd=folder, check=True, capture_output=True)
            files[kind] = (folder / f"minutes.{kind.partition(':')[0]}").read_bytes()
        return files[kind]

    return make


@pytest.fixture(scope="module")
def scan(made):
    with pdfium.PdfDocument(made("pdf")) as pdf:
        picture = pdf[0].render(scale=2.5, grayscale=True, crop=(0, 600, 200, 0)).to_pil()
    picture.save(file := io.BytesIO(), "PDF", resolution=180)
    return file.getvalue()


@pytest.fixture
def without_programs(monkeypatch):
    monkeypatch.setattr(programs, "find", lambda name: None)
    return monkeypatch


@pytest.mark.parametrize(
    ("kind", "media_type"),
    [("doc", "msword"), ("docx", "wordprocessingml"), ("rtf", "rtf"), ("odt", "opendocument.text"), ("pdf", "pdf")],
)
def test_text_and_properties(made, kind, media_type):
    document = read(Page(URL, made(kind), "text/html"))
    assert document.problem is None and media_type in document.media_type
    assert document.text.split() == WORDS.split()
    assert document.title == "Café minutes, Łódź"
    assert [meta.value for meta in document.metadata if meta.name == "Author"] == ["Zoë Marsh"]


@pytest.mark.parametrize("kind", ["xls", "xlsx", "ods"])
def test_spreadsheets(made, kind):
    assert read(Page(URL, made(kind, "minutes.csv"))).text == "Mill 1850\nCanal 12.5"


def test_the_links_of_a_pdf(made):
    assert [link.url for link in read(Page(URL, made("pdf"))).links] == ["http://archive.test/next.htm"]


def test_a_pdf_with_a_password_is_locked(made):
    options = {
        "EncryptFile": {"type": "boolean", "value": "true"},
        "DocumentOpenPassword": {"type": "string", "value": "x"},
    }
    assert read(Page(URL, made(f"pdf:writer_pdf_Export:{json.dumps(options)}"))).problem.reason is Reason.LOCKED


def test_a_font_with_no_unicode_map_gives_no_debris(made, without_programs):
    unmapped = Page(URL, made("pdf").replace(b"/ToUnicode", b"/NoUnicode"))
    document = read(unmapped)
    assert (document.text, document.problem.reason) == ("", Reason.NO_TEXT_LAYER)
    without_programs.undo()
    program("tesseract")
    assert "Harbour committee" in read(unmapped).text


def test_running_heads_and_page_numbers_are_not_repeated():
    def sheet(number):
        lines = ["Annual Report", f"Chapter {'ABCD'[number]} tells of mills.", "It ends here.", str(number + 1)]
        stream = "BT /F 12 Tf 20 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        return f"""{10 + number} 0 obj<</Type/Page/Parent 2 0 R/Contents {20 + number} 0 R
        /Resources<</Font<</F<</Type/Font
        /Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
{20 + number} 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"""

    source = f"""%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 4
    /MediaBox[0 0 600 800]/Kids[10 0 R 11 0 R 12 0 R 13 0 R]>>endobj
{"".join(map(sheet, range(4)))}trailer<</Root 1 0 R>>\n%%EOF"""
    document = read(Page(URL, source.encode()))
    assert (document.title, document.text.count("Annual Report"), document.text.count("mills")) == (
        "Annual Report",
        1,
        4,
    )
    assert not any(map(str.isdigit, document.text))


def test_scans_without_tesseract_are_flagged_and_distinct(scan, without_programs):
    document = read(Page(URL, scan))
    assert (document.blocks, document.problem.reason) == ([], Reason.NO_TEXT_LAYER)
    assert content_hash(document, "one body") != content_hash(document, "another")


def test_files_are_read_again_once_their_programs_are_there(made, scan, without_programs, workspace):
    program("tesseract")
    for name, body in {"a.doc": made("doc"), "b.pdf": scan}.items():
        store(workspace, url := f"http://archive.test/{name}", read(Page(url, body)), body)
    waiting = [record.document for record in workspace.records.documents()]
    assert waiting[0].problem == Problem(Reason.NEEDS_PROGRAM, "LibreOffice")
    workers = Workers(2)
    try:
        reread(workspace, workers)
        assert [record.document for record in workspace.records.documents()] == waiting
        without_programs.undo()
        reread(workspace, workers)
    finally:
        workers.close()
    for record in workspace.records.documents():
        assert record.document.problem is None and "Harbour committee" in record.document.text


def test_a_scan_that_never_finishes_is_not_tried_for_ever(scan, workspace):
    class Stalling:
        size, tasks = 1, 0

        def submit(self, *arguments, timeout):
            self.tasks += 1
            (future := Future()).set_exception(TimeoutError())
            return future

    program("tesseract")
    unfinished = read(Page(URL, scan), ocr_seconds=0)
    assert unfinished.problem == Problem(Reason.NO_TEXT_LAYER, programs.UNFINISHED)
    store(workspace, URL, unfinished, scan)
    reread(workspace, executor := Stalling())
    reread(workspace, executor)
    assert executor.tasks == 1
    assert next(workspace.records.documents()).document.problem.reason is Reason.TIMEOUT


def test_a_program_does_not_outlive_a_killed_worker(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    noted = tmp_path / "pid"
    command = [
        sys.executable,
        "-c",
        f"import os, time; open({str(noted)!r}, 'w').write(str(os.getpid())); time.sleep(200)",
    ]
    code = f"import pathlib, dewdrop.extract.programs as p; p.run({command!r}, pathlib.Path({str(scratch)!r}))"
    with subprocess.Popen([sys.executable, "-c", code]) as worker:
        pid = int(wait_until(lambda: noted.exists() and noted.read_text()))
        worker.kill()
    wait_until(lambda: not scratch.exists())
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
