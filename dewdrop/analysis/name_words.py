"""English words that say what kind of name they are in, or beside."""

from dewdrop.analysis.languages import words
from dewdrop.analysis.models import Kind

_PLACE_HEADS = words("""
    abbey airport building centre center house avenue basin bay beach borough boulevard bridge brook canal canyon cape castle cathedral cave cemetery
    channel chapel church city cliff close coast county cove creek crescent dale desert district dock docks estate falls farm
    field fields forest fort garden gardens gate glacier glen gorge gulf hall harbor harbour heath heights highway hill
    hills island islands isle junction lake lakes lane loch manor marsh mill mills moor mount mountain mountains ocean
    palace parish park peak peninsula pier place plain plains plateau point pond port priory prison province quay region
    reservoir ridge river rivers sound road sea springs square stadium station strait street temple terrace territory tower town
    township tunnel vale valley village wharf wood woods
""")
_ORGANISATION_HEADS = words("""
    academy administration agency airlines airways alliance archive archives army assembly association authority band
    bank battalion board brigade brothers bros brotherhood bureau choir club co college commission committee company
    congress consortium corp corporation corps council exchange command department division fc federation force foundation fund gallery
    gmbh government group guild hospital inc industries infirmary institute institution laboratories laboratory league
    library limited llc ltd ministry museum museums galleries libraries observatory publications trustees navy office orchestra organisation organization parliament party plc police
    press publishers publishing railroad railway records regiment school senate service society sons squadron studio
    studios team trust union university
""")
_OTHER_HEADS = words("""
    act age album anthem award awards battle bequest bill catalogue challenge championship championships chapter
    collection convention cup day declaration dictionary edition encyclopaedia encyclopedia era exhibition fair festival
    figure games guide handbook history law laws lecture licence license manual medal memoirs olympics period plan prix
    prize program programme project prologue protocol rebellion report revolution section series show siege sketchbook
    standard story study survey symphony system table theorem theory tour tournament treaty trophy version volume war
    wars week
""")
HEADS = {
    **dict.fromkeys(_PLACE_HEADS, Kind.PLACE),
    **dict.fromkeys(_ORGANISATION_HEADS, Kind.ORGANISATION),
    **dict.fromkeys(_OTHER_HEADS, Kind.OTHER),
}
"""The word that ends a name, or comes before its "of"."""

PLACE_OPENERS = words(
    "burg cape château fort gulf isle isola lac lago lake loch mont monte mount mt piazza pont ponte port river rio north south east west"
)
PLACE_ENDINGS = tuple(
    words(
        "borough bridge burg burgh bury by chester cester combe dale dorf field ford ham mouth shire stead thorpe ton ville wich wick worth"
    )
)
TITLES = words("""
    admiral alderman archbishop bishop brigadier canon capt captain cardinal chairman chancellor col colonel commander
    congressman corporal councillor dame doctor dr father gen general gov governor hon judge justice lieutenant lt
    madame major mayor minister miss mlle mme monsieur mr mrs ms president prime prof professor rev revd reverend
    secretary senator sergeant sgt sir herr frau
""")
"""They stand before a person's name, and are no part of it."""
RANKS = words(
    "baron baroness count countess duchess duke earl emperor empress king lady lord pope prince princess queen"
)
"""They begin a person's name."""
HONOURS = words("bt cbe ch dbe esq frs kbe mbe mp obe om phd pra qc ra ara")
"""They follow a person's name."""
PARTICLES = words("al bin da de del della den der des di du el la le ten ter van von y zu")
JOINERS = words("of for upon on and the in at")
PLACE_PREPOSITIONS = words("in near at throughout across towards outside via")
CALENDAR = words("""
    january february march april may june july august september october november december jan feb apr aug sept oct nov
    dec monday tuesday wednesday thursday friday saturday sunday
""")

EXAMPLES = {
    Kind.PERSON: "John Mary William Elizabeth Susan David Anne Hans Maria Carlos Smith Wilson Murphy Cohen Schmidt Garcia",
    Kind.PLACE: "Leeds Dorset Ohio Springfield Toronto Bavaria Lyon Naples Kenya Peru Mumbai Queensland Norway Shrewsbury",
    Kind.OTHER: "Linux JavaScript Unicode HTML API Database Config Download",
}
"""A word is taken to be of the sort whose examples its vector is nearest to."""
