"""The peer of the crawl benchmark: a stock CrawlSpider that extracts text with trafilatura."""

import trafilatura
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class PeerSpider(CrawlSpider):
    name = "peer"
    allowed_domains = ("127.0.0.1",)
    rules = (Rule(LinkExtractor(), callback="parse_page", follow=True),)

    def __init__(self, url, **arguments):
        self.start_urls = [url]
        super().__init__(**arguments)

    def parse_page(self, response):
        yield {"url": response.url, "text": trafilatura.extract(response.body)}
