"""What a search does to its results in the browser: pressing a row while nothing can be sent, and scrolling."""

from typing import TYPE_CHECKING

from dewdrop.crawl.controls import address_of

if TYPE_CHECKING:
    from dewdrop.crawl.tab import Tab

_HOLD = """() => {
  const found = [], note = address => found.push(new URL(address, location.href).href);
  navigation.addEventListener("navigate", event => {
    if (!event.formData) note(event.destination.url);
    event.preventDefault();
  });
  window.open = address => { if (address) note(address); return null; };
  history.back = history.forward = history.go = window.close = window.print = () => {};
  HTMLFormElement.prototype.submit = () => {};
  addEventListener("submit", event => event.preventDefault(), true);
  const pause = () => new Promise(done => setTimeout(done));
  window.dewdropPress = async action => { action(); await pause(); await pause(); return found.splice(0); };
}"""
_PRESS_TEXT = """async text => {
  const plain = words => words.replace(/\\s+/g, "");
  const holders = [...document.querySelectorAll("body *")].filter(one => plain(one.textContent).includes(plain(text)));
  const holder = holders.find(one => one.checkVisibility() && !holders.some(other => other.parentElement === one));
  let found = holder ? await dewdropPress(() => holder.click()) : [];
  const beside = holder?.closest("tr, li, article, div")?.querySelectorAll("button, a, [role=button]") ?? [];
  for (const one of [...beside].slice(0, 3)) if (!found.length) found = await dewdropPress(() => one.click());
  return found;
}"""

# A script that watches the list's end hears nothing unless that has left the view, and a frame has been drawn since.
_SCROLL = """async () => {
  const scrolls = one => one.scrollHeight > one.clientHeight && /auto|scroll/.test(getComputedStyle(one).overflowY);
  const panes = [document.scrollingElement, ...[...document.querySelectorAll("body, body :has(*)")].filter(scrolls)];
  for (const end of [0, 1]) {
    for (const pane of panes) pane?.scrollTo({top: end * pane.scrollHeight, behavior: "instant"});
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  }
  window.dispatchEvent(new Event("scroll"));
}"""


async def scroll_to_end(tab: "Tab") -> None:
    await tab.live.evaluate(_SCROLL)


async def press_text(tab: "Tab", text: str) -> tuple[list[str], list[str]]:
    """Where pressing these words would go, and what it would fetch. It leaves the page unfit for anything else."""
    tab.is_shut = True
    await tab.live.evaluate(_HOLD)
    found = await tab.live.evaluate(_PRESS_TEXT, text)
    await tab.settle()
    return list(filter(None, map(address_of, found))), tab.withheld
