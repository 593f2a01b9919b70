"""Failures that a user can act on. Front ends show the message and no traceback."""


class DewdropError(Exception):
    """The job could not be done."""

    exit_code = 1


class UsageError(DewdropError):
    """An address, option or file that the user gave is wrong."""

    exit_code = 2


class Interrupted(DewdropError):
    """The user stopped the job; the same command resumes it."""

    exit_code = 130
