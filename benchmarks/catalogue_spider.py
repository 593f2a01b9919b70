"""The peer of the catalogue benchmark: a Scrapy spider with selectors written for linked_catalogue.py."""

from scrapy import Spider


class CatalogueSpider(Spider):
    name = "catalogue"

    def __init__(self, url, **arguments):
        self.start_urls = [url]
        super().__init__(**arguments)

    def parse(self, response):
        yield from response.follow_all(css='li a[href^="/list/"]')
        yield from response.follow_all(css='li a[href^="/item/"]', callback=self.parse_item)

    def parse_item(self, response):
        def values(label):
            return response.xpath("//dd[preceding-sibling::dt[1] = $label]/text()", label=label).getall()

        fields = {label: values(label) for label in ("Reference", "Artist", "Date", "Description", "Subjects")}
        yield {"url": response.url, "title": response.css("h1::text").get(), **fields}
