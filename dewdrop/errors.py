"""Failures that a user can act on. Front ends show the message and no traceback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)


class DewdropError(Exception):
    """The job could not be done."""

    exit_code = 1


class UsageError(DewdropError):
    """An address, option or file that the user gave is wrong."""

    exit_code = 2


class Interrupted(DewdropError):
    """The user stopped the job; the same command resumes it."""

    exit_code = 130


@contextmanager
def passing_over(name: str, failed: list[str] | None = None) -> Iterator[None]:
    """A fault that one record brings about ends only the work on that record. The machine's faults end the job."""
    try:
        yield
    except (DewdropError, OSError, MemoryError):
        raise
    except Exception as error:
        logger.warning("%s was passed over in this step, because of a fault in Dewdrop (%r).", name, error)
        logger.debug("The cause:", exc_info=True)
        if failed is not None:
            failed.append(name)
