"""The plan, printed and given back."""

import tomllib

import pytest

from dewdrop.errors import UsageError
from dewdrop.jobs.survey.rules import remember_rules
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.plan.toml import from_toml, to_toml
from tests.support.catalogues import SIZE, Catalogue, OnePage, published_items, stated
from tests.support.commands import dewdrop


def saved(tmp_path, text):
    (path := tmp_path / "plan.toml").write_text(text, encoding="utf-8")
    return str(path)


def read(workspace):
    return [(record.number, record.kind, record.title, record.fields) for record in workspace.catalogue.published()]


def with_term(text, label, term):
    head, mark, rest = text.partition(f'label = "{label}"\nterm = "')
    assert mark
    return head + mark + term + rest[rest.index('"') :]


@pytest.mark.parametrize("catalogue", [Catalogue(essays=9), OnePage()], ids=["pages", "entries"])
def test_a_printed_plan_given_back_changes_nothing(learned, analysed, tmp_path, catalogue):
    workspace = learned(catalogue.pages())
    before, printed = read(workspace), dewdrop("plan", "-w", workspace.folder).stdout
    assert "archive.test" not in printed
    template = tomllib.loads(printed)["template"][0]
    assert (template["kind"], template["origin"]) == ("item", "learned")
    assert set(catalogue.labels) <= {slot["label"] for slot in template["field"]}
    analysed(workspace, plan=saved(tmp_path, printed))
    assert (read(workspace), to_toml(workspace.plans.plan())) == (before, printed)
    assert read(learned(catalogue.pages(), plan=saved(tmp_path, printed))) == before


def test_an_edited_plan_rules_on_a_second_site_of_the_same_software(learned, tmp_path):
    first, second = Catalogue(), Catalogue(size=5)
    edited = with_term(to_toml(learned(first.pages()).plans.plan()), first.labels[0], "publisher")
    second.name, second.items = "Another library", first.items[10:15]
    found = published_items(learned(second.pages(), plan=saved(tmp_path, f"\ufeff{edited}")))
    assert [stated(record, "publisher") for record in found] == [[item.maker] for item in second.items]


def test_what_a_file_leaves_out_is_learned(learned, tmp_path):
    catalogue = Catalogue(essays=9)
    text = f'[[template]]\nname = "news"\nkind = "Item"\naddresses = ["/{catalogue.news}/*"]\n'
    found = published_items(learned(catalogue.pages(), plan=saved(tmp_path, text)))
    assert len(found) == SIZE + 9


@pytest.mark.parametrize(
    ("fault", "line"),
    [('kind = "thing"', 3), ("kind = item", 3), ('kind = "item"\nselect = "//p"', 4)]
    + [(f'kind = "item"\n[[template.field]]\nlabel = "A"\n{key}', 6) for key in ('select = "//p["', 'term = "maker"')],
)
def test_a_faulty_plan_is_refused_with_its_line(fault, line):
    with pytest.raises(UsageError, match=rf"line {line}\b"):
        from_toml(f'[[template]]\nname = "a"\n{fault}\n', "plan.toml")


def test_a_plans_item_pattern_takes_the_place_of_an_earlier_option(workspace, tmp_path):
    remember_rules(workspace, AnalysisOptions(item_pattern="/old/"))
    remember_rules(workspace, AnalysisOptions(plan=saved(tmp_path, 'item_pattern = "/new/"')))
    assert workspace.plans.rules().item_pattern == "/new/"
