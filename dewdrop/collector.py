"""Python's garbage collector, set for Dewdrop's processes."""

import gc


def spare_the_collector() -> None:
    """At its usual threshold it spends much time walking modules and models that never become garbage."""
    gc.set_threshold(50_000)
