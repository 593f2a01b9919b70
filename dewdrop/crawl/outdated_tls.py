"""HTTPS for `--insecure`: any certificate, and the protocols and ciphers that old servers still use."""

from typing import Any

from OpenSSL import SSL
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

_LEGACY_SERVER_CONNECT = 4


@implementer(IOpenSSLClientConnectionCreator)
class _Connections:
    def __init__(self, host: bytes) -> None:
        self._host = host

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_min_proto_version(SSL.TLS1_VERSION)
        # Scrapy's own cipher setting drops the security level, without which OpenSSL refuses TLS 1.0.
        context.set_cipher_list(b"ALL:!aNULL:@SECLEVEL=0")
        context.set_options(_LEGACY_SERVER_CONNECT)
        connection = SSL.Connection(context)
        connection.set_tlsext_host_name(self._host)
        return connection


@implementer(IPolicyForHTTPS)
class _Policy:
    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return _Connections(hostname)


class OutdatedHttps(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # No setting takes a policy any more. tests/crawl/test_private_names.py guards this private name.
        self._contextFactory: Any = _Policy()
