"""A shared server behind an HTTPS proxy, as a client with a cookie jar meets it. Nothing here leaves loopback."""

import ssl
from contextlib import closing
from http.client import HTTPConnection
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import trustme
from selectolax.lexbor import LexborHTMLParser

from dewdrop.store.accounts import Accounts
from tests.support.programs import free_port
from tests.support.site import Reply
from tests.support.web import PASSWORD, serving


def passing_to(port):
    def forward(hit):
        with closing(HTTPConnection("127.0.0.1", port)) as server:
            server.request(hit.method, hit.target, hit.body, hit.headers | {"x-forwarded-for": "127.0.0.1"})
            answer = server.getresponse()
            return Reply(answer.read(), answer.status, headers=dict(answer.getheaders()))

    return forward


def test_a_session_goes_only_over_https_and_ends_at_the_server(serve, workspace, tmp_path):
    authority, port, jar = trustme.CA(), free_port(), CookieJar()
    server_side, client_side = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(server_side)
    authority.configure_trust(client_side)
    proxy = serve({"*": passing_to(port)}, tls=server_side)
    client = build_opener(ProxyHandler({}), HTTPSHandler(context=client_side), HTTPCookieProcessor(jar))
    index = proxy.url + "index/"

    def send(page, path, **fields):
        token = LexborHTMLParser(page.read()).css_first("[name=csrf_token]").attributes["value"]
        body = urlencode({"csrf_token": token, **fields}).encode()
        return client.open(Request(index + path, body, {"Origin": proxy.url.rstrip("/")}))

    Accounts(workspace.db).set_password("north", PASSWORD, "North College")
    with serving(tmp_path, "-w", workspace.folder, "--port", port, "--public-url", index):
        page = send(client.open(index + "targets"), "sign-in", name="north", password=PASSWORD)
        assert page.url == index + "targets"
        [cookie] = jar
        assert cookie.secure and cookie.has_nonstandard_attr("HttpOnly")
        jar.add_cookie_header(plain := Request(index.replace("https:", "http:")))
        assert not plain.has_header("Cookie")
        send(page, "sign-out")
        jar.set_cookie(cookie)
        assert client.open(index + "targets").url == index + "sign-in?next=/targets"
