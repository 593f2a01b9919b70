"""Scrapy's settings. Those that follow from a user's options are set by the spider."""

from dewdrop import __version__

BOT_NAME = "dewdrop"
USER_AGENT = f"Dewdrop/{__version__} (a crawler that makes discovery records)"
SPIDER_MODULES = ["dewdrop.spiders"]
COMMANDS_MODULE = "dewdrop.commands"

# A user's pipeline with a lower number sees each record first, and can change or drop it.
ITEM_PIPELINES = {
    "dewdrop.pipelines.dedupe.DedupePipeline": 700,
    "dewdrop.pipelines.store.StorePipeline": 800,
    "dewdrop.pipelines.enrich.EnrichPipeline": 850,
    "dewdrop.pipelines.export.ExportPipeline": 900,
}

DOWNLOADER_MIDDLEWARES = {
    "dewdrop.middlewares.PerformedRequests": 10,
    "dewdrop.middlewares.PrivateAddresses": 60,
    # Scrapy's own takes a 503 for "allow", and ignores Crawl-delay.
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "dewdrop.crawl.robots.Robots": 100,
    "dewdrop.middlewares.EndlessBodies": 610,
    "dewdrop.crawl.pacing.Pacing": 950,
}

EXTENSIONS = {"scrapy.extensions.feedexport.FeedExporter": None, "dewdrop.feeds.RecordFeeds": 0}
FEED_EXPORTERS = {"csv": "dewdrop.feeds.InertCsvExporter"}

ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 0.1
DOWNLOAD_DELAY_JITTER = 0
DOWNLOAD_HANDLERS = dict.fromkeys(("data", "file", "ftp", "s3"))
DOWNLOAD_VERIFY_CERTIFICATES = True
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "*",
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "INFO"

DEWDROP_PUBLISH = True
"""Whether `scrapy crawl` goes on to analysis and export."""
DEWDROP_YIELD_REQUESTS = True
"""Whether a page's links pass through Scrapy on their way to the queue, where a user's components can see them."""

COPY_SETTINGS = {
    "DOWNLOAD_HANDLERS": DOWNLOAD_HANDLERS | dict.fromkeys(("http", "https"), "dewdrop.handlers.CopyHandler"),
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": False,
    "HTTPPROXY_ENABLED": False,
}
"""For a site that is read from a copy. They overrule even a user's, so that nothing reaches the network."""

QUEUE_SPIDER_SETTINGS = {
    "SCHEDULER": "dewdrop.crawl.scheduler.QueueScheduler",
    # The scheduler limits what is in flight.
    "CONCURRENT_REQUESTS": 256,
    # Records keep the order in which a page lists them.
    "CONCURRENT_ITEMS": 1,
    # The source decides on these, and records its reason.
    "URLLENGTH_LIMIT": 0,
    "REFERER_ENABLED": False,
    "DOWNLOAD_FAIL_ON_DATALOSS": False,
    "DOWNLOAD_WARNSIZE": 0,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
"""What Dewdrop's spiders need, and a user's plain spider does not."""
