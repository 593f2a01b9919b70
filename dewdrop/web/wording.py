"""What the screens call options and their values."""

import re
from collections.abc import Callable

from dewdrop.options.formats import FORMATS
from dewdrop.options.spider import SiteOptions

SAVED = "Saved. Search and OAI-PMH show it now; start the analyser again to put it in the exported files."
LABELS = {
    "url": "URL",
    "site": "Original address of a copy",
    "crawlers": "Number of crawlers",
    "dictionary": "Dictionary",
    "forms": "Crawl database content",
    "delay": "Delay",
    "depth": "Depth",
    "max_pages": "Page limit",
    "max_searches": "Search limit",
    "max_size": "Largest file",
    "timeout": "Time limit",
    "render": "Run JavaScript",
    "refresh": "Look for changes",
    "ignore_robots": "Ignore robots.txt",
    "insecure": "Accept insecure connections",
    "user_agent": "Contact note",
    "private_addresses": "Private networks",
    "files": "Rescue the site",
    "publisher": "Publisher",
    "rights": "Rights",
    "default_type": "Default type",
    "allow_host": "Other hosts to read",
    "outside_files": "Save the items' files from other hosts",
    "accept_terms": "Accept the site's terms",
    "accept_changes": "Believe sweeping changes",
    "submit_form": "Forms to search",
    "skip_form": "Forms to leave alone",
    "remove_duplicates": "Remove duplicates",
    "similarity": "Similarity",
    "item_pattern": "Item addresses",
    "friendly_urls": "Generate friendly URLs",
    "friendly_titles": "Generate friendly titles",
    "synonyms": "Add synonyms",
    "read_pictures": "Read text in pictures",
    "analysers": "Processes that analyse at once",
    "entities": "Finding names",
    "format": "Discovery output formats",
    "base_url": "Base URL",
    "admin_email": "Contact email",
    "edition_language": "Language of the website",
    "name": "Name",
    "smush": "Merge equal resources",
    "final_depth": "Depth of the final pages",
    "paging": "Paging keywords",
    "paging_separator": "Parameter separator",
    "paging_count": "Number of parameters",
    "listings": "Listing keywords",
    "items": "Final page keywords",
    "box": "Focus point",
    "image": "Image keywords",
    "fulltext": "Full text keywords",
    "every": "Harvest every",
}

CHOICES = {
    "forms": {
        "adaptive": "Yes, with the fewest searches",
        "all": "Yes, with every word",
        "top100": "Yes, with the top 100 words",
        "off": "No",
    },
    "files": {"none": "No, only make records", "items": "Yes, with the items' files", "all": "Yes, with every file"},
    "default_type": {"auto": "By its files"},
    "dictionary": {"default": "The site's own words", "en": "English", "fr": "French"},
    "render": {"auto": "When a page needs it"},
    "private_addresses": {"auto": "Only if the site is in one"},
    "format": {name: entry.label for name, entry in FORMATS.items()},
}

MEDIA_TYPES = {
    "text/html": "Web page",
    "text/plain": "Plain text",
    "text/xml": "XML",
    "application/xml": "XML",
    "application/pdf": "PDF",
    "application/rtf": "Rich text",
    "application/msword": "Word (.doc)",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "Word",
    "application/vnd.oasis.opendocument.text": "OpenDocument text",
}

_TERMINAL_HELP = re.compile(r" (Remembered|Repeatable|It can be left out|auto:)[^.]*\.")
_TERMINAL_ADVICE: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"`dewdrop status[^`]*`": "The report",
    r"run the same command with (--site) (\S+)": r"start it again with \1 set to \2",
    r"run (the same command|`dewdrop export`|again)( again)?": "start it again",
    r"Run the same command( again)?": "Start it again",
    r"Run `dewdrop crawl` or the deepweb spider, with --forms adaptive": "Set --forms to “Yes”, and start again",
    r", with `dewdrop correct`": "",
    r" in `dewdrop serve`": "",
    r"give `dewdrop teach --size`": "give the collection's size on the Review screen",
    r"with `dewdrop teach --size`": "on the Review screen",
    r"with `dewdrop teach` or on the review screen": "on the Review screen",
    r"(show Dewdrop) two of them with `dewdrop teach`": r"\1 one by pointing, from the Review screen",
    r"with `dewdrop teach[^`]*`": "by pointing",
    r"Run `dewdrop analyse`": "Start the analyser",
    r"run `dewdrop run --refresh`": "press “Look for changes now” on the Crawler screen",
    r"`dewdrop rescue` saves": "--files, on the Crawler screen, saves",
    r" `dewdrop verify` lists them\.": "",
    r"Restore them from a backup and run `dewdrop verify`, or rescue": "Rescue",
    r"Raise it, or leave it out, to go on": "Resume it to go on",
    r"`dewdrop harvest --list`": "The Targets screen",
    r"(run )?`dewdrop setup`": "set Dewdrop up",
    r"Give --dictionary a list": "Under More options, give your own dictionary: a list",
    r"add --allow-host (\S+?)(?=\.?(?:\s|$))": r"add \1 to --allow-host",
    r"add --no-([a-z-]+)": r"untick --\1",
    r"add --(submit|skip)-form \w+": "press its button in the report",
    r"(?<=and )--render always": "set --render to “Always”",
    r"(?<=and )--render auto": f"set --render to “{CHOICES['render']['auto']}”",
    r"--render (always|never)": lambda match: f"--render: “{match[1].capitalize()}”",
    r"\b([Ll])eave it out": lambda match: "Empty it" if match[1] == "L" else "empty it",
    r", unable to parse string as an? \w+": "",
    # These have no control on any screen.
    r", or (name|allow) it with --(browser|hosts)": "",
    r" Export it again with --map\.|; see --(retry-skipped|database)": "",
    r"--min-score": "the least score",
    r"--dask\b": "A Dask cluster",
}
_FLAG = re.compile(r"(?:\b([Aa]dd) |(?<!\S))--([a-z]+(?:-[a-z]+)*)")


def label(name: str) -> str:
    return LABELS.get(name, name.replace("_", " ").capitalize())


def help_for(description: str) -> str:
    """An option's declared help, less what holds only on the command line."""
    return plainly(_TERMINAL_HELP.sub("", description))


def media_type(name: str) -> str:
    return MEDIA_TYPES.get(name, name)


def plainly(message: str) -> str:
    """A message that was written for the command line, in the words of the screens."""
    for pattern, words in _TERMINAL_ADVICE.items():
        message = re.sub(pattern, words, message)

    def named(match: re.Match[str]) -> str:
        name = match[2].replace("-", "_")
        if name not in LABELS and match.start():
            return match[0]
        declared = SiteOptions.model_fields.get(name)
        verb = "" if not match[1] else "tick " if declared and declared.annotation is bool else "set "
        return f"{verb.capitalize() if match[1] == 'Add' else verb}“{label(name)}”"

    return _FLAG.sub(named, message)
