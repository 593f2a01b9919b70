import pytest

from dewdrop.analysis import data, names
from dewdrop.analysis.judge import Excerpt, judge
from dewdrop.analysis.mentions import Mention
from dewdrop.analysis.models import NameType
from dewdrop.analysis.names import Register
from dewdrop.jobs.analysis import judge as stage
from tests.support.stored import SITE, store, text_document

NOTE = "Thanks to Shanice for the lift. We drove from Kisumu to Eldoret, where Safaricom has a shop."


def listed(record):
    return {*record.entities.people, *record.entities.places, *record.entities.organisations}


def test_the_judge_finds_more_names_and_reads_only_what_is_new(any_workspace, analysed, monkeypatch):
    store(any_workspace, f"{SITE}1", text_document("", NOTE))
    [without] = analysed(any_workspace)
    asked = []
    monkeypatch.delenv("DEWDROP_JUDGE")
    monkeypatch.setattr(stage, "judge", lambda excerpts: asked.extend(excerpts) or judge(excerpts))
    [judged] = analysed(any_workspace)
    assert listed(without) < listed(judged)
    assert (judged.entities.people, judged.entities.places) == (["Shanice"], ["Kisumu", "Eldoret"])
    assert judge(asked) == [judge([excerpt])[0] for excerpt in asked]

    asked.clear()
    store(any_workspace, f"{SITE}2", text_document("", "The parcel was signed for by Wanjiru Okonjo."))
    assert analysed(any_workspace, entities="accurate")[1].entities.people == ["Wanjiru Okonjo"]
    assert "Wanjiru Okonjo" in {excerpt.name for excerpt in asked}
    assert "Shanice" not in {excerpt.name for excerpt in asked}


def test_without_the_judge_the_job_goes_on_and_says_so(workspace, analysed, monkeypatch, tmp_path, caplog):
    tries, find = [], data.find

    def offline(*_):
        tries.append(1)
        raise OSError("no network")

    found = {name: find(name) for name in (*data.MODELS.values(), data.MULTILINGUAL, data.WORDNET)}
    monkeypatch.delenv("DEWDROP_JUDGE")
    monkeypatch.setenv("DEWDROP_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(data, "find", found.get)
    monkeypatch.setattr(data, "_fetch_judge", offline)
    store(workspace, f"{SITE}1", text_document("", f"Dr Elizabeth Gaskell wrote this. {NOTE}"))
    for _ in range(2):
        caplog.clear()
        assert "Elizabeth Gaskell" in analysed(workspace)[0].entities.people
        assert "Fewer names will be found" in caplog.text and "no network" in caplog.text
    assert len(tries) == 1


@pytest.mark.parametrize("order", [list, reversed])
def test_the_allowance_goes_to_doubtful_names_in_many_records(order, monkeypatch):
    def mention(name, chance, record=0):
        return Mention(name, 1, [chance, 0, 0], Excerpt(f"in {record}, ", name, ""))

    records = [[mention("Common", 70, number)] for number in range(4)]
    records[0] += [mention("Sure", 99), mention("Doubtful", 50), mention("Likely", 80), mention("Ann Lee", 50)]
    records[1] += [Mention("Ann Lee", 1, [100, 0, 0], stated=NameType.PERSON)]
    monkeypatch.setattr(names, "FIRST_JUDGEMENTS", 4)
    register = Register(lambda word: False)
    for record in order(records):
        register.add(record)
    assert [one.name for one in register.questions(is_accurate=False)] == ["Doubtful", *["Common"] * 3]
    assert {one.name for one in register.questions(is_accurate=True)} == {"Doubtful", "Common", "Likely", "Sure"}
    assert len({one.before for one in register.questions(is_accurate=False) if one.name == "Common"}) == 3
