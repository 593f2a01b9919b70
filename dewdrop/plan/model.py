"""The plan's types. Their field names are the keys of its TOML."""

from enum import StrEnum

from msgspec import Struct, field


class TemplateKind(StrEnum):
    ITEM = "item"
    LIST = "list"
    PAGE = "page"
    COPY = "copy"
    """It shows items that have pages of their own elsewhere."""
    ERROR = "error"


class Origin(StrEnum):
    LEARNED = "learned"
    TAUGHT = "taught"
    GIVEN = "given"


def name_for(kind: TemplateKind, has_entries: bool, where: str) -> str:
    """What a template is called until a user renames it."""
    plurals = {TemplateKind.ITEM: "item pages", TemplateKind.COPY: "copies"}
    return f"{'entries' if has_entries else plurals.get(kind, f'{kind}s')} at {where}"


class PlanPart(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Slot(PlanPart, kw_only=True):
    """A place in a template whose content varies, and the field that it holds."""

    label: str = ""
    term: str = ""
    select: str = ""
    """XPath. Each line of what it selects is a value."""
    labels: str = ""
    """XPath of labels that have no slot of their own. `select` then starts from each, and knows it as `$label`."""
    line: int = 0
    """Only this line, counting from 1, or back from -1."""
    match: str = ""
    """A regular expression. Only lines that hold it count, and its first group is the value."""
    split: str = ""
    """What parts several values on one line."""
    join: bool = False
    """The lines are one value."""
    inferred: bool = False
    """Its values suggested the term. The site does not state it."""
    unlabelled: bool = False
    """The site gives it no label, so Dewdrop made one up."""
    omit: bool = False
    """It is no field, and is not to be learned as one."""
    origin: Origin = Origin.LEARNED


class Entries(PlanPart, kw_only=True):
    """Where the entries of a list stand."""

    select: str
    """XPath of each entry's first element."""
    siblings: list[str] = []
    """The tags of the elements after it that belong to the entry. `#text` stands for the text between them."""


class PlannedControl(PlanPart, kw_only=True):
    """Something that leads to more items when a visitor acts on it."""

    select: str
    """XPath."""
    action: str = "press"


MEDIA_KINDS = ("audio", "video", "track", "poster", "viewer", "tiles", "config")


class MediaSlot(PlanPart, kw_only=True):
    """How the address of something that a player or viewer loads is made from a page."""

    kind: str
    """One of `MEDIA_KINDS`. A config is a file of settings, whose values other slots may use."""
    address: str
    """`{1}` stands for the first of `values`, `{1:4}` for that with zeros up to four digits, `{page}` for a number."""
    values: list[str] = []
    """Places, as `extract/page_values.py` names them."""
    count: str = ""
    """The place that says how many pages there are."""
    first: int = 1
    beside: list[str] = []
    """Places that a page must have, because they show that it has this player."""


class Template(PlanPart, kw_only=True):
    """Pages that the same code printed."""

    name: str
    kind: TemplateKind
    origin: Origin = Origin.GIVEN
    addresses: list[str] = []
    """The shapes of its pages' addresses: `#` is a number and `*` any name."""
    paths: list[str] = []
    """The ends of the DOM paths that tell its pages from the site's others."""
    pages: list[str] = []
    """Addresses, from the path on, that belong to it whatever they look like."""
    entries: Entries | None = None
    """Each entry is read as if it were a page, and the page itself is only a list."""
    links: str = ""
    """XPath of the links that its list holds."""
    total: Slot | None = None
    pictures: str | None = None
    """XPath of an item's own pictures."""
    trail: str = ""
    """XPath of the links to the series, folders or chapters that hold an item, the outermost first."""
    ignored_tags: list[str] = []
    """Meta tags that say nothing of the item."""
    controls: list[PlannedControl] = field(default_factory=list, name="control")
    media: list[MediaSlot] = []
    fields: list[Slot] = field(default_factory=list, name="field")


class Plan(PlanPart, kw_only=True):
    item_pattern: str = ""
    """If given, the addresses that hold it are items, and no others."""
    size: int = 0
    """How many items the user says that the collection holds."""
    labels: dict[str, str] = {}
    """The term for a label wherever it stands, by `label_key`. An empty term leaves it unmapped."""
    rights: dict[str, str] = {}
    """The standard licence that the owner takes a statement of rights for. An empty one leaves it as wording."""
    templates: list[Template] = field(default_factory=list, name="template")

    def named(self, name: str) -> Template | None:
        return next((template for template in self.templates if template.name == name), None)
