"""Options that every spider takes."""

from typing import Literal

from pydantic import Field

from dewdrop.options.base import Consent, OfSite, Options

IMPOLITE_CRAWLERS = 5  # So many requests at once can overload a small server, and draw a warning.
DEFAULT_DEPTH, MAX_DEPTH = 10, 10_000


class CrawlOptions(Options):
    delay: OfSite[float] = Field(
        0.1,
        ge=0,
        le=3600,
        description="The least time between two requests to a site. 0 also turns automatic slowing off.",
        json_schema_extra={"metavar": "SECONDS"},
    )
    crawlers: OfSite[int] = Field(1, ge=1, le=32, description="How many requests to a site may be open at once.")
    depth: OfSite[int] = Field(
        DEFAULT_DEPTH, ge=0, le=MAX_DEPTH, description="How many links to follow from the start page."
    )
    max_pages: int | None = Field(None, ge=1, description="Stop after this many pages. Raise it to go on.")
    refresh: bool = Field(False, description="Visit a crawled site again, to find what is new, changed and gone.")
    accept_changes: bool = Field(
        False, description="Believe a refresh even if most records have gone or changed alike."
    )
    render: OfSite[Literal["auto", "always", "never"]] = Field(
        "auto", description="When to run JavaScript in a browser."
    )
    browser: str = Field(
        "", description="The Chromium or Chrome to use, if not on PATH.", json_schema_extra={"metavar": "FILE"}
    )
    ignore_robots: Consent[bool] = Field(
        False, description="Disregard robots.txt, noindex and nofollow. For a site's owner."
    )
    insecure: Consent[bool] = Field(False, description="Accept expired or self-signed certificates, and old ciphers.")
    user_agent: OfSite[str] = Field(
        "", pattern=r"^[ -~]*$", description="What to tell sites about this crawler, such as a contact address."
    )
    max_size: OfSite[int] = Field(
        100, ge=1, le=1000, description="The largest file to fetch.", json_schema_extra={"metavar": "MB"}
    )
    timeout: OfSite[float] = Field(
        180,
        gt=0,
        le=86_400,
        description="The longest time to spend fetching a file, and again reading it.",
        json_schema_extra={"metavar": "SECONDS"},
    )
    private_addresses: Consent[Literal["auto", "allow", "refuse"]] = Field(
        "auto", description="Whether to visit private networks. auto: only if the crawl starts in one."
    )
