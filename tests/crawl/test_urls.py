import string
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dewdrop.errors import UsageError
from dewdrop.urls import Scope, identity, plain, resolve, typed_address

BASE = "http://archive.test/a/p.htm"
NAMES = st.text(string.ascii_lowercase, min_size=1, max_size=2)


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("show.cgi?MS12/3", "http://archive.test/a/show.cgi?MS12/3"),
        ("MS 12.pdf", "http://archive.test/a/MS%2012.pdf"),
        ("MS%2012.pdf", "http://archive.test/a/MS%2012.pdf"),
        ("100%.htm", "http://archive.test/a/100%25.htm"),
        ("..\\b\\x.htm#top", "http://archive.test/b/x.htm"),
        (" \n/r?b=2&a=1 ", "http://archive.test/r?b=2&a=1"),
        ("?s[]=x", "http://archive.test/a/p.htm?s%5B%5D=x"),
        ("%2e%2E/secret", "http://archive.test/secret"),
        ("HTTP://Bücher.test:80", "http://xn--bcher-kva.test/"),
        ("http://user:password@archive.test/", "http://archive.test/"),
        ("file:///etc/passwd", None),
        ("javascript:void(0)", None),
        ("http://[broken/", None),
        ("http://archive.test:99999/", None),
    ],
)
def test_a_link_becomes_a_valid_address(reference, url):
    assert resolve(BASE, reference) == url


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("/r;jsessionid=0A1B2C?id=7", "/r?id=7"),
        ("/r.php?id=7&sid=9f86d081884c7d65", "/r.php?id=7"),
        ("/r.php?PHPSESSID=abc&id=7&utm_source=x", "/r.php?id=7"),
        ("/(S(lit3py55t21z5v55vlm25s55))/r.aspx", "/r.aspx"),
        ("/story.php?sid=1234", "/story.php?sid=1234"),
        ("/hansard?session=1998-99", "/hansard?session=1998-99"),
        ("/talks?session_id=12", "/talks?session_id=12"),
    ],
)
def test_only_session_ids_are_taken_out(written, published):
    assert plain("http://archive.test" + written) == "http://archive.test" + published


@pytest.mark.parametrize(
    ("typed", "scope"),
    [
        ("archive.test", "archive.test/"),
        (" <https://www.Archive.test/lane> ", "archive.test/lane/"),
        ("archive.test:8080/lane/index.php?page=2#top", "archive.test:8080/lane/"),
        ("localhost:8080", "localhost:8080/"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(typed, scope):
    assert str(Scope.of(typed_address(typed))) == scope


@pytest.mark.parametrize("typed", ["", "not an address", "ftp://archive.test/", "mailto:a@archive.test", "http://"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(UsageError):
        typed_address(typed)


def test_scope_is_one_directory_of_one_site():
    scope = Scope.of("http://archive.test/lane/")
    assert all(url in scope for url in ("https://www.archive.test/lane/x", "http://archive.test/lane"))
    outside = ("archive.test/lanes/", "archive.test:81/lane/", "archive.test.other/lane/", "archive.test/lane/..%2Fx")
    assert not any(f"http://{url}" in scope for url in outside)


@given(st.text(max_size=40) | st.text("/.%2e?&=#:@[]\\ ;é", max_size=20))
def test_resolving_is_stable_and_gives_only_safe_characters(reference):
    if url := resolve(BASE, reference):
        assert resolve(BASE, url) == url
        assert url.isascii() and not set(url) & set(' <>"\\\n#')
        assert identity(plain(url)) == identity(url)


@given(st.dictionaries(NAMES, st.text(max_size=5), max_size=4), st.randoms())
def test_identity_ignores_order_and_spelling(query, random):
    pairs = list(query.items())
    shuffled = random.sample(pairs, len(pairs))
    assert identity(f"{BASE}?{urlencode(pairs)}") == identity(
        f"https://www.{BASE[7:]}?{urlencode(shuffled, quote_via=quote)}"
    )


@given(NAMES, st.text(max_size=5), st.text(max_size=5))
def test_identity_tells_values_apart(name, one, other):
    assert (identity(f"{BASE}?{urlencode({name: one})}") == identity(f"{BASE}?{urlencode({name: other})}")) == (
        one == other
    )
