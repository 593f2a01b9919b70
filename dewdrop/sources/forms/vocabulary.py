"""What forms and links call things, in the languages that catalogues commonly use.

The patterns are matched against `spelt_out` text: lower case, with names split into words.
"""

import re
from urllib.parse import unquote


def spelt_out(*texts: str) -> str:
    """`ctl00$txtFindBox` becomes `ctl txt find box`."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unquote(" ".join(texts)))
    return " ".join(re.findall(r"[^\W\d_]+", text.lower()))


def _any_of(whole: str, parts: str = "") -> re.Pattern[str]:
    """`whole` lists words, in which `_` is an optional space; `parts` lists what may stand inside a word."""
    words = [rf"\b(?:{'|'.join(whole.split())})\b"] if whole else []
    return re.compile("|".join([*words, *parts.split()]).replace("_", " ?"))


SEARCH = _any_of(
    r"find(?!\sout|\sus\b)\w* \w+find look_up seek retrieve "
    r"sök\w* søk\w* søg\w* sok hae haku\w* ara arama cerca\w* tìm cari leita "
    r"otsi\w* ie[sš]k\w+ mekl\w+ c[aă]ut[aă]\w* tra[zž]i i[sš][cč]i chwili\w+ cuardai\w+ procur\w+ trouver vind",
    r"(?<!\bre)search srch s[ée]rch such(?:e|en|begriff|wort|text|feld|form) cherch busca busq búsq pesquis ricerca "
    r"zoek szuka hled hľad keres pretra поиск иска найти пошук шука знайти търс претра αναζ αναζήτ חיפוש חפש بحث "
    r"جستجو 検索 搜索 搜尋 搜寻 查询 查詢 检索 檢索 查找 검색 ค้นหา poisk 关键[词字] 關鍵[詞字] キーワード",
)
YEAR = _any_of(
    r"years? yr yyyy dates? jahr\w* ann[ée]es? años? anno ano jaar blwyddyn flwyddyn år rok год\w* tahun", "年"
)
RANGE_START = _any_of(r"from start\w* begin\w* after since min\w* earliest von ab desde da van début")
RANGE_END = _any_of(r"to end\w* until before max\w* latest bis hasta tot fin")
SEARCH_ONLY = re.compile(r"^(?!.*(?:save|alert|subscri|notif|delete|request|enquir|order)).*\bsearch")
"""A name such as `contacts/search`, whose other words say what is searched. `save search` is not one."""
QUERY_NAME = _any_of(
    r"q qs qt qu qry s k kw kwd kws kword wd terms? words? phrase text_?query mots? stichwort schlagwort begriff",
    r"query keyword key_word freetext fulltext lookfor",
)
CATALOGUE = _any_of(
    r"browse\w* filter\w* results? opac database db records? archives? collections? directory listings? list index "
    r"register registers holdings inventory",
    r"catalog katalog résultat resultat ergebnis bibliogra",
)
FIELD = _any_of(
    r"title titre titel t[ií]tulo titolo author auteur autor\w* creator artist subject sujet "
    r"surname place parish county "
    r"year decade century period date genre category collection kind type format medium language publisher isbn "
    r"shelf_mark call_number reference initial letter topic region country material series department occupation"
)
NEUTRAL_BUTTON = _any_of(r"go ok submit show display list view browse filter apply los anzeigen afficher voir valider")
EMAIL = _any_of(r"mail correo courriel почта", r"e_mail mail_addr 邮箱 メール")
ACCOUNT = _any_of(
    r"user user_name user_id uname usr login pin pass pwd passwd nick\w* member_id card_number barcode",
    r"password passwort kennwort captcha логин пароль",
)
PERSONAL = _any_of(
    r"phone telephone tel mobile qty quantity amount comments? message msg your_name coupon voucher promo\w* cvv"
)
HARMFUL = _any_of(
    r"log_(?:in|on|out|off) sign_(?:in|on|up|out) join donat\w+ vote votes poll buy pay basket cart order_(?:now|form) "
    r"place_order add_to reserve renew book_now delete remove save update upload create post_comment "
    r"send senden envoyer enviar invia verzend\w* reset recover\w* forgot\w* invite contact\w* kontakt\w* "
    r"feedback guest_book enquir\w+ inquir\w+ report_(?:a|abuse|error|problem) comments? reply rsvp enrol\w* "
    r"anmeld\w+ einloggen bestell\w+ commander connexion войти купить отправить alerts? notify",
    r"subscri newsletter mailing_list check_out regist(?:ration|rier|ro|ra) abonn inscri suscri iscri warenkorb "
    r"panier carrito подпис регистр корзин 登录 注册 订阅 ログイン 登録",
)
CONTRIBUTION = _any_of(r"suggest\w* recommend\w* request\w* propos\w+ contribut\w+ correction add tell_us survey rate")
# An archive's registers are searched; a button that says "Register" is not pressed.
HARMFUL_BUTTON = re.compile(
    HARMFUL.pattern + r"|\b(?:register|order|add|post|request|book|edit|suggest|ask|sign|accept|confirm|publish)\b"
)
SHOW = _any_of(r"show display list view browse filter anzeigen zeigen afficher mostrar mostra toon")
OPEN = _any_of(r"show display view details? more full open record go voir ver ansehen anzeigen mehr afficher")
FILTER = _any_of(r"filter\w* filtr\w+ refine narrow")
EVERYTHING = _any_of(r"all every\w+ entire whole alle tout tous todos tutt[io]")
SEND = _any_of(r"send senden absenden envoyer enviar invia verzenden отправить")
SIDE_BUTTON = _any_of(r"lucky clear cancel advanced help random jump close toggle new_search back previous next")
SWITCH = _any_of(
    r"lang locale theme skin style currency font output fmt op operator bool\w* logic match conj\w* defaultop"
)
"""In a search, such a menu is left as it is: its other choices could spoil the pages that follow."""
SETTING = re.compile(rf"{SWITCH.pattern}|\b(?:view|display|layout|mode|method)\b")
SORTING = _any_of(r"order order_by tri trier ordre orden\w* dir direction", r"sort")
ANY_VALUE = re.compile(
    r"^\W*$|^\W*(?:any\w*|all|every\w*|entire|whole|none|no (?:limit|preference)|select|choose|please|key ?words?|"
    r"full ?text|alle[sn]?|beliebig|bitte|tou(?:s|t|tes)|choisi\w+|tod[oa]s?|cualquier\w*|tutt[ieo]|qualsiasi|"
    r"wszystk\w+|kaikki|alla|vše\w*|все|любой)\b|すべて|全部|全て|전체",
    re.I,
)
PAGE_SIZE = _any_of(
    r"n rpp num rows limit count size max\w* hits results show display pp ps anzahl treffer nb",
    r"per_page page_size par_page pro_seite page_len",
)
LIMIT = re.compile(
    r"\b(?:first|top|best|most|next|previous|last|ersten|premiers) \d|\d \w* ?(?:per|pro|par|por) ", re.I
)
"""Such a number is a cap or a page's size. To take it for a total could end a search early."""
SIDE_LINK = re.compile(
    r"(?:(?:add|save) to .{0,30}|edit(?: this)?(?: page| record| item)?|(?:page |view )?history|"
    r"old revisions|backlinks|"
    r"export(?: .{0,20})?|cite(?: this.{0,12})?|citation|print(?:able| view| this.{0,12}| version|er.friendly.{0,12})?|"
    r"e ?mail(?: this.{0,12})?|share(?: this.{0,12})?|bookmark|save(?: record)?|(?:place (?:a )?)?hold|reserve|"
    r"request(?: this.{0,12}| item| a copy)?|order(?: a copy| this.{0,12})?|buy(?: now)?|delete|remove|"
    r"log ?(?:in|out)|sign ?(?:in|out|up)|register|subscribe|(?:marc|isbd|staff)(?: view)?|marcxml|bibtex|ris|endnote|"
    r"refworks|rss|atom|more like this|similar(?: items| records)?|find similar|sort by .{0,30}|"
    r"drucken|bearbeiten|merken|bestellen|imprimer|modifier|exporter|ajouter .{0,30})"
)
SIDE_ACTION = _any_of(
    r"edit history revisions? diff backlink export\w* cite citation print\w* email share bookmark "
    r"basket cart add addto\w* delete remove log_(?:in|out) "
    r"register subscribe reserve hold order request marc\w* bibtex ris endnote rss atom feed"
)
_TOKEN_NAME = re.compile(r"^__|token|csrf|xsrf|nonce|state|sess|build_id|sectok|^sid$|hash|stamp|^_", re.I)
_TOKEN_VALUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:-]{16,}|\d{10,}")


def names_token(name: str, value: str) -> bool:
    """Whether a field, as it is written, belongs to one session or one page."""
    return bool(_TOKEN_NAME.search(name) or _TOKEN_VALUE.fullmatch(value))
