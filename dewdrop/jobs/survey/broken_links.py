"""What the plan shows may be missing, although every request has been answered."""

from collections.abc import Collection, Iterator

from dewdrop import urls
from dewdrop.extract.media import named_type
from dewdrop.jobs.survey.pages import SitePages
from dewdrop.model import Doubt, Reason
from dewdrop.plan.model import Plan, TemplateKind
from dewdrop.plan.recognition import predict
from dewdrop.store.completeness import LOST_LIST

_ASK_OWNER = (
    "If it led to items, ask the site's owner to mend it. "
    "If you know the collection's size, give it with `dewdrop teach --size`."
)


def broken_links(pages: SitePages, plan: Plan, ways_in: Collection[int]) -> Iterator[Doubt]:
    """A broken link may have led to items if its address is like a list's or an item's, or it stands in a list or menu.

    `ways_in` are the numbers of the start pages and lists.
    """
    found: dict[str, list[str]] = {}
    for request, _, _ in pages.workspace.queue.entries(reasons=[Reason.BROKEN]):
        if request.crawl.startswith("files:") or request.label not in ("page", "hit", "frame") or not request.parent:
            continue
        templates, parent = predict(plan, request.url), pages.number_of(request.parent)
        is_list = any(one.kind == TemplateKind.LIST or one.entries for one in templates)
        turns_page = urls.split(request.url).path == urls.split(request.parent).path and parent in ways_in
        is_listed = (parent in ways_in or not parent) and not named_type(request.url).startswith("image/")
        if (
            is_list
            or turns_page
            or is_listed
            or any(one.kind == TemplateKind.ITEM and "#" in "".join(one.addresses) for one in templates)
        ):
            found.setdefault(LOST_LIST if is_list or turns_page else "broken-link", []).append(request.url)
    for kind, addresses in found.items():
        links = "a link is" if len(addresses) == 1 else f"{len(addresses):,} links are"
        yield Doubt(kind, f"{links} broken that may have led to items", addresses[0], _ASK_OWNER)
