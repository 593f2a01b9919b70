"""Keeps Scrapy's cookies to the bundled list of public suffixes, which it would otherwise fetch from third parties."""

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract


def install() -> None:
    # Scrapy makes its own at import, and has no setting for it. tests/crawl/test_cookies.py guards this private name.
    cookies._split_domain = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
