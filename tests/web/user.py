"""Someone at the screens, in Chromium."""

import os
from pathlib import Path

import pytest

from tests.support.programs import missing

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAYOUT_RULES = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "target-size"]


class User:
    """Has no mouse."""

    def __init__(self, page):
        self.page, self.requested, self.errors = page, [], []
        self.axe = Path(os.environ.get("DEWDROP_AXE") or missing("axe-core (DEWDROP_AXE)")).read_text()
        page.set_default_timeout(240_000)
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("pageerror", self.errors.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and self.errors.append(line.text))

    def reach(self, control):
        self.page.wait_for_load_state()
        handle = control.first.element_handle()
        for _ in range(80):
            if handle.evaluate("control => control.matches(':focus-visible')"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"The keyboard never reached {control}")

    def type(self, label, text):
        self.reach(self.page.get_by_label(label, exact=True))
        self.page.keyboard.insert_text(text)

    def press(self, name, role="button", key="Enter"):
        self.reach(self.page.get_by_role(role, name=name))
        self.page.keyboard.press(key)

    def see(self, words):
        self.page.locator("main").get_by_text(words).first.wait_for()
        self.page.wait_for_load_state()

    def check(self, words):
        """Wait for a screen. It must pass axe-core on a desktop, and on a phone in the dark, and fit both."""
        self.see(words)
        self.page.evaluate(self.axe)
        folds = self.page.evaluate_handle("[...document.querySelectorAll('details:not([open])')]")
        folds.evaluate("folds => folds.forEach(fold => fold.open = true)")
        for width, scheme in ((320, "dark"), (1200, "light")):
            self.page.set_viewport_size({"width": width, "height": 800})
            self.page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            rules = {"runOnly": LAYOUT_RULES} if scheme == "dark" else {}
            options = {"resultTypes": ["violations"], "preload": False, **rules}
            found = self.page.evaluate("async options => (await axe.run(options)).violations", options)
            assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == [], (words, width)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width, words
        folds.evaluate("folds => folds.forEach(fold => fold.open = false)")
