"""A crawl by any spider."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dewdrop.model import Progress


def crawl(spider: str, arguments: Mapping[str, Any], progress: Progress, publish: bool = False) -> Path:
    """Return the workspace's folder. With `publish`, analysis and export follow. A process can crawl once."""
    from dewdrop.runner import quiet_process, run_spider

    return run_spider(quiet_process(spider), spider, arguments, publish, progress)
