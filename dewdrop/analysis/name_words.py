"""English words that say what kind of name they are in, or beside."""

from dewdrop.analysis.languages import words
from dewdrop.analysis.models import NameType

_PLACE_HEADS = words("""
    abbey airport avenue basin bay beach borough boulevard bridge brook building canal canyon cape castle cathedral
    cave cemetery center centre channel chapel church city cliff close coast county cove creek crescent dale desert
    district dock docks estate falls farm field fields forest fort garden gardens gate glacier glen gorge gulf hall
    harbor harbour heath heights highway hill hills house island islands isle junction lake lakes lane loch manor
    marsh mill mills moor mount mountain mountains ocean palace parish park peak peninsula pier place plain plains
    plateau point pond port priory prison province quay region reservoir ridge river rivers road sea sound springs
    square stadium station strait street temple terrace territory tower town township tunnel vale valley village wharf
    wood woods
""")
_ORGANISATION_HEADS = words("""
    academy administration agency airlines airways alliance archive archives army assembly association authority band
    bank battalion board brigade bros brotherhood brothers bureau choir club co college commission committee company
    congress consortium corp corporation corps council department division exchange fc federation force foundation
    fund galleries gallery gmbh government group guild hospital inc industries infirmary institute institution
    laboratories laboratory league libraries library limited llc ltd ministry museum museums navy observatory office
    orchestra organisation organization parliament party plc police press publications publishers publishing radio
    railroad railway records regiment school senate service society sons squadron studio studios team trust trustees
    union university works
""")
_OTHER_HEADS = words("""
    act age album anthem award awards battle bequest bill catalogue challenge championship championships chapter
    collection convention cup day declaration dictionary edition encyclopaedia encyclopedia era exhibition fair
    festival figure games guide handbook history law laws lecture licence license manual medal memoirs olympics period
    plan prix prize program programme project prologue protocol rebellion report revolution section series show siege
    sketchbook standard story study survey symphony system table theorem theory tour tournament treaty trophy version
    volume war wars week
""")
HEADS = {
    **dict.fromkeys(_PLACE_HEADS, NameType.PLACE),
    **dict.fromkeys(_ORGANISATION_HEADS, NameType.ORGANISATION),
    **dict.fromkeys(_OTHER_HEADS, NameType.OTHER),
}
"""The word that ends a name, or comes before its "of"."""

PLACE_OPENERS = words("""
    burg cape château east fort gulf isle isola lac lago lake loch mont monte mount mt north piazza pont ponte port
    rio river san santa south west
""")
TITLES = words("""
    admiral alderman archbishop bishop brigadier canon capt captain cardinal chairman chancellor col colonel commander
    congressman corporal councillor dame doctor dr father frau gen general gov governor herr hon judge justice
    lieutenant lt madame major mayor minister miss mlle mme monsieur mr mrs ms president prime prof professor rev revd
    reverend secretary senator sergeant sgt sir
""")
"""They stand before a person's name, and are no part of it."""
RANKS = words("""
    baron baroness count countess duchess duke earl emperor empress king lady lord pope prince princess queen
""")
"""They begin a person's name."""
HONOURS = words("ara bt cbe ch dbe esq frs kbe mbe mp obe om phd pra qc ra")
"""They follow a person's name."""
PARTICLES = words("al bin da de del della den der des di du el la le ten ter van von y zu")
JOINERS = words("and at for in of on the upon")
CALENDAR = words("""
    apr april aug august dec december feb february friday jan january july june march may monday nov november oct
    october saturday sept september sunday thursday tuesday wednesday
""")

EXAMPLES = {
    NameType.PERSON: "John Mary William Elizabeth Susan David Anne Hans Maria Carlos Smith Wilson Murphy Cohen Garcia",
    NameType.PLACE: "Leeds Dorset Ohio Springfield Toronto Bavaria Lyon Naples Kenya Peru Mumbai Queensland Shrewsbury",
    NameType.OTHER: "Linux JavaScript Unicode HTML API Database Config Download",
}
"""A word is taken to be of the sort whose examples its vector is nearest to."""
