import os
import select
import socket

from tests.support.commands import dewdrop
from tests.support.site import Reply, html, links


def test_a_cookie_causes_no_request_for_the_public_suffix_list(serve, tmp_path):
    cookie = {"Set-Cookie": "visit=1; Domain=127.0.0.1"}
    site = serve({"/": Reply(html("Home", links("/next")), headers=cookie), "/next": html("Next", "<p>The mill")})
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        # Whatever is meant for another host comes here instead.
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        settings = {"http_proxy": address, "https_proxy": address, "no_proxy": "127.0.0.1"}
        settings |= {name.upper(): value for name, value in settings.items()}
        settings |= {"TLDEXTRACT_CACHE": str(tmp_path / "cache"), "TLDEXTRACT_CACHE_TIMEOUT": "1"}
        dewdrop("crawl", site.url, "-w", tmp_path / "workspace", "--delay", 0, env=os.environ | settings)
        assert select.select([proxy], [], [], 0)[0] == []
    assert [hit.headers.get("cookie") for hit in site.hits if hit.path == "/next"] == ["visit=1"]
