import pytest

from dewdrop.analysis.models import NameType
from dewdrop.analysis.stated import stated_names
from dewdrop.model import Block, Document, Entities, Meta
from tests.support.stored import SITE, store, text_document


@pytest.fixture
def names_in(workspace, analysed):
    def run(*pages, **options):
        for number, page in enumerate(pages):
            store(workspace, f"{SITE}{number}", text_document("", page) if isinstance(page, str) else page)
        return [record.entities for record in analysed(workspace, **options)]

    return run


LETTER = (
    "Dr Elizabeth Gaskell's letter reached the Bank of England on 14 March 1851. Two weeks later Mrs Gaskell left "
    "Manchester for the village of Heydour, and today E. Gaskell is remembered by the Royal Society."
)
FROM_THE_LETTER = Entities(
    ["Elizabeth Gaskell"], ["Manchester", "Heydour"], ["Bank of England", "Royal Society"], ["14 March 1851"]
)


def test_names_are_trimmed_sorted_into_kinds_and_merged(names_in):
    assert names_in(LETTER) == [FROM_THE_LETTER]


def test_jargon_and_code_are_not_names(names_in):
    prose = "Use CREATE TABLESPACE with an OID that ForeignScanState returns. See Foreign Data Wrappers, Table 9.3."
    code = Block("INSERT INTO people (name, town) VALUES ('John Smith', 'London');", tag="pre")
    assert names_in(Document("text/html", "Error Handling", [Block(prose), code])) == [Entities()]


def test_a_name_has_one_kind_and_one_spelling_across_the_site(names_in):
    catalogued = text_document("", "A sketch.", metadata=[Meta("DC.creator", "Turner, Joseph Mallord William")])
    first, second, _, fourth = names_in(
        "Cosham is a village near the coast.", "He wrote to Cosham about it.", catalogued, "J. M. W. Turner painted it."
    )
    assert first.places == ["Cosham"] and second.people == second.organisations == []
    assert fourth.people == ["Joseph Mallord William Turner"]


def test_two_people_with_one_surname_stay_apart(names_in):
    [found] = names_in("Mary Walker married John Walker in York. Walker died in 1850.")
    assert sorted(found.people) == ["John Walker", "Mary Walker"]


@pytest.mark.slow
def test_each_language_has_its_model(names_in):
    german, french, spanish = names_in(
        "Die alte Mühle in Dresden wurde am 3. März 1820 von Johann Schmidt gebaut und später verkauft.",
        "Le moulin a été vendu à Victor Hugo, qui habitait à Paris depuis le 1er août 1832.",
        "La biblioteca de Madrid conserva las cartas que escribió Miguel de Cervantes en 1605.",
    )
    assert german == Entities(["Johann Schmidt"], ["Dresden"], [], ["3. März 1820"])
    assert french == Entities(["Victor Hugo"], ["Paris"], [], ["1er août 1832"])
    assert (spanish.people, spanish.dates) == (["Miguel de Cervantes"], ["1605"])


def test_a_name_at_the_end_of_a_million_characters_is_found(names_in):
    text = "the water runs under the wheel and on to the sea " * 23_000 + "as Margaret Thornton said."
    spacy_max_length = 1_000_000
    assert len(text) > spacy_max_length
    assert names_in(text)[0].people == ["Margaret Thornton"]


@pytest.mark.parametrize(
    ("label", "value", "names"),
    [
        ("Artist", "attributed to John Constable (1776–1837)", ["John Constable"]),
        ("citation_author", "Gaskell, Elizabeth, 1810-1865", ["Elizabeth Gaskell"]),
        ("Authors", "Ann Lee, Tom Hill and Jo Day", ["Ann Lee", "Tom Hill", "Jo Day"]),
        ("Subjects", "Strang, William; Venice, Arsenal; hat", ["William Strang"]),
        ("Author", "Unknown", []),
        ("Title", "Ann Lee", []),
    ],
)
def test_people_that_a_record_states(label, value, names):
    assert list(stated_names([Meta(label, value)], "en")) == [(name, NameType.PERSON) for name in names]


def test_what_the_collection_states_corrects_the_model_and_is_not_read_as_prose(names_in):
    rows = [
        Meta("Creator", "Quennell, Marjorie, 1884-1972", source="row"),
        Meta("Rights", "Open Heritage Licence", source="row"),
    ]
    catalogued = text_document("", "Quennell, Marjorie, 1884-1972", "Open Heritage Licence", metadata=rows)
    first, second = names_in(catalogued, "Marjorie Quennell Interview")
    assert first.people == second.people == ["Marjorie Quennell"]
    assert first.organisations == first.places == second.organisations == []
