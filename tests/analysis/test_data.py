import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dewdrop.analysis import data
from dewdrop.analysis.borrowing import FFMPEG_PACKAGE
from dewdrop.cli.commands import setup
from tests.support.commands import CHECKOUT, dewdrop


@pytest.fixture(scope="module")
def wordnet():
    return data.install(data.WORDNET)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEWDROP_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


def test_a_model_unpacked_by_hand_is_found(folder):
    model = folder / "zz_model-3.8.0" / "zz_model" / "zz_model-3.8.0"
    model.mkdir(parents=True)
    (model / "config.cfg").touch()
    assert data.install("zz_model") == model


def test_two_that_install_at_once_fetch_once(folder, monkeypatch):
    fetches = []

    def fetch(name, scratch, progress):
        fetches.append(name)
        (scratch / name).mkdir()
        (scratch / name / "config.cfg").touch()
        time.sleep(0.1)
        assert data.find(name) is None
        return scratch / name

    monkeypatch.setattr(data, "_fetch_model", fetch)
    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(data.install, ["zz_model"] * 2)) == {folder / "zz_model"}
    assert fetches == ["zz_model"]


def test_a_failed_download_says_what_to_do_and_leaves_nothing(folder, monkeypatch):
    def fetch(name, scratch, progress):
        (scratch / "config.cfg").touch()
        raise OSError("connection reset")

    monkeypatch.setattr(data, "_fetch_model", fetch)
    with pytest.raises(data.MissingData, match=r"connection reset.*DEWDROP_DATA"):
        data.install("zz_model")
    assert [path for path in folder.iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize(
    ("languages", "others"),
    [([], {*data.OTHER_MODELS, data.FFMPEG}), (["en"], set()), (["de-AT"], {data.MODELS["de"]})],
)
def test_setup_installs_everything_unless_languages_are_named(monkeypatch, languages, others):
    asked = set()
    monkeypatch.setattr(data, "install", lambda name, progress: asked.add(name))
    setup.command.callback(entities=None, language=languages)
    assert asked - {data.JUDGE} == {data.MODELS["en"], data.WORDNET, *others}


def test_the_ffmpeg_that_is_fetched_is_the_one_that_is_tested():
    assert FFMPEG_PACKAGE in (CHECKOUT / "constraints.txt").read_text().split()


def test_wordnets_offsets_hold(wordnet):
    nouns = (wordnet / "data.noun").read_bytes()
    last = nouns.splitlines()[-1]
    assert nouns[int(last.split()[0]) :] == last + b"\n"


def test_setup_prints_the_folder():
    assert dewdrop("setup").stdout.strip() == str(data.folder())
    assert data.find(data.MULTILINGUAL)
