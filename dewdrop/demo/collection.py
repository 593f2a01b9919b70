"""The demonstration's content. The library and its holdings are made up; the places are real."""

from itertools import product
from typing import NamedTuple

PAGES = {
    "": (
        "The Waterways Collection",
        "This small site stands in for an old library website. It holds a few pages, a PDF, and a catalogue of "
        "pictures that can be reached only through its search form.",
        "The collection covers the canals, mills and bridges of northern England.",
    ),
    "canals.htm": (
        "The first canals",
        "The Bridgewater Canal opened on 17 July 1761 to carry coal from Worsley towards Manchester. Its engineer, "
        "James Brindley, took the water over the River Irwell on a stone aqueduct.",
        "Brindley went on to survey the Trent and Mersey Canal, which Josiah Wedgwood promoted so that his pottery "
        "could travel from Staffordshire by barge. The canal was finished in 1777.",
    ),
    "mills.htm": (
        "Mills and water power",
        "Richard Arkwright built a cotton mill driven by a waterwheel at Cromford in Derbyshire in 1771. Spinning "
        "went on day and night, and cottages were built for the workers.",
        "Titus Salt opened his woollen mill near Bradford in 1853, between the railway and the canal. UNESCO has "
        "listed the village around the mill since 2001.",
    ),
}
PAPER = (
    "Notes on the Standedge Tunnel",
    "The Standedge Tunnel takes the Huddersfield Narrow Canal under the Pennines.",
    "Benjamin Outram began the tunnel, and Thomas Telford advised on finishing it.",
    "It opened in 1811. With no towpath, boatmen pushed each boat through with their legs.",
)

_PLACES = ("Leeds", "Wigan", "Bingley", "Burnley", "Liverpool", "Sheffield")
_SUBJECTS = {
    "Lock gates": "A barge waits below the gates while the lock keeper opens the sluices.",
    "Iron bridge": "Horses and carts cross the river above a crowded wharf.",
    "Cotton mill": "Smoke rises from the chimney as weavers leave the yard.",
    "Warehouse": "A crane lifts bales of wool from a narrowboat.",
}
_MEDIA = ("photograph", "engraving", "watercolour")


class DemoPicture(NamedTuple):
    reference: str
    title: str
    medium: str
    date: str
    description: str


PICTURES = [
    DemoPicture(f"WC{101 + n}", f"{subject} at {place}", _MEDIA[n % 3], str(1860 + n * 7 % 50), _SUBJECTS[subject])
    for n, (place, subject) in enumerate(product(_PLACES, _SUBJECTS))
]
