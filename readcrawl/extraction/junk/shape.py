"""Notices in words that no list of phrases foresees, known by how the page is built.

Such a page is short and says that something is wrong with itself. That alone also fits a news
brief, so it must show other signs too: no site around it, an apology, a reference number.
"""

import re

from turbohtml import Document

from readcrawl.extraction.junk.notices import BOT_CHECK, DENIED, NOT_FOUND, any_of
from readcrawl.extraction.junk.wording import PERSONAL, SENTENCE_END, normalized, unquoted
from readcrawl.model import weighted_length

_MAX_NOTICE_LENGTH = 3000
_OPENING_LENGTH = 500
_LONG_NOTICE = 1500
_MAX_BARE_LINKS = 15
_LABEL_LENGTH = 45
_STORY_LENGTH = 280
_ENOUGH_SIGNS = 3

# Word stems, not phrases. The first kind that fits names the page.
_TROUBLES = {
    BOT_CHECK.reason: any_of(r"""
        (?:ro)?bots?\b|captcha|proof.of.work|hashcash|(?:a|are|'re) human|scrapers?\b|ddos
        automated (?:access|traffic|request|tool)|verif(?:y|ying|ication)|checking
        (?:this|a|the) challenge
    """),
    DENIED.reason: any_of(r"""
        block(?:ed|ing)|denied|den(?:y|ies)\b|forbid|prohibit|restrict|banned|barred|blacklist
        filter(?:ed|ing)|rejected|refused|unauthori[sz]ed|rate.limit|too many|censor|seized
        (?:not|n't) (?:be |been )?(?:allow|permit|authori[sz])
        (?:your|this|certain|some) (?:current )?(?:countr|region|location|territor|jurisdiction)
        outside (?:of )?(?:the|our)|only (?:available|accessible|open)|european (?:econ|union)|gdpr
        gesperrt|verweigert|blockiert|bloqu|interdit|refusé|denegad|prohibid|proibid|restringid
        negad|bloccat|vietat|inibit|oscurat|geblokkeerd|bloker|blocker|sperret|estetty|zablokowan
        blokov|blocat|engellen|yasak|tedbir|diblokir|pemblokiran|disekat|bị chặn
        (?:за)?блок[иу]|ограничен|запрещ|обмежен|заборон
        حجب|محجوب|محظور|حظر|ممنوع|مسدود|فیلتر|חסומ|נחסמ
        禁止|屏蔽|封[锁鎖]|拦截|拒[绝絕否]|限制|制限|ブロック|차단|제한|ระงับ|ปิดกั้น|अवरुद्ध
        (?:ihre[mr]|votre|tu|su|seu|sua|tuo|uw|ваше[мй]) (?:land|r[eé]gi|pa[yíie]s|регион|стран)
    """),
    NOT_FOUND.reason: any_of(r"""
        (?:not|n't) (?:be )?(?:found|find|exist)|no longer exist|404\b
    """),
    "an error or maintenance notice": any_of(r"""
        maintenance|unavailable|inaccessible|unreachable|offline|outage|downtime|overload|suspended
        (?:not|n't|no longer|cannot|unable to) (?:\w+ ){0,2}(?:availab|access|reach|display|process
        connect|complet|load|respond|show|serv)
        (?:is|are|'re|currently|temporarily|be|shut) (?:down|closed|disabled)|error|went wrong
        technical (?:difficult|problem|issue)|timed? ?out|(?:be|come|check) (?:right )?back
        (?:being|are|'re) (?:\w+ )?(?:upgrad|updat)|high (?:demand|traffic|volume)|waiting room
        wartung|fehler|störung|nicht (?:\w+ )?(?:verfügbar|erreichbar)|indispon|erreur|erro\b
        (?:pas|no|não|non) (?:\w+ ){0,2}dispon|mantenimiento|manuten[zç]|onderhoud|storing
        niet (?:beschikbaar|bereikbaar)|niedostępn|przerwa tech|bakım|tidak dapat|недоступ|ошибк
        технические работы|صيانة|غير متاح|امکان.?پذیر
        维护|維護|错误|无法|メンテナンス|エラー|できません|점검|오류
    """),
}
_ITSELF = r"""
    (?:web ?)?(?:site|page)s?\b|url\b|domain|server|service|content|request|access|connection
    browser|resource|system|portal|store\b|shop\b|app(?:lication)?\b|ip\b|address
    \w{0,8}seite|zugriff|inhalt|accès|contenu|p[aá]gina|siti?o|acc?ess?o|contenido|conteúdo|toegang
    \w{0,6}sid(?:e|an)|stron|dostęp|sayfa|erişim|internet|situs|laman|akses|trang
    сайт|страниц|ресурс|доступ|адрес
    موقع|الموقع|الصفحة|سایت|دسترسی|אתר|האתר
    [网網]站|[页頁]面|访问|系统|サイト|ページ|アクセス|サービス|사이트|페이지|접속|서비스|เว็บ|वेबसाइट
"""
_SUBJECT = any_of(f"{_ITSELF.rstrip()}\n(?:we|you)\\b")
_POINTS_AT_ITSELF = any_of(r"""
    (?:this|our|requested) (?:\w+ )?(?:(?:web ?)?(?:site|page)|url|domain|content|resource|server)
    (?:(?:web ?)?(?:site|page)|url|content|resource) (?:that |which )?you
    your (?:request|ip|browser|access|connection|network|location|countr|region)
    (?:diese|unsere)r? \w*s[ei]+te|(?:ce|cette|notre) (?:site|page)|(?:deze|onze) (?:\w*site|pagina)
    (?:est[ae]|nuestr[ao]|noss[ao]|quest[ao]|nostr[ao]) (?:siti?[oe]|p[aá]gina|web)|denne \w*side
    (?:эт|данн|запр|наш)\w+ (?:сайт|страниц|ресурс)|bu (?:\w+ )?s(?:ite|ayfa)
    (?:situs|laman) (?:ini|yang)
    هذا الموقع|هذه الصفحة|[本该此][网網]?[站页頁]|(?:この|当)(?:サイト|ページ)|해당 ?사이트
""")
_READER = any_of(r"""
    (?:your?|we|our|us|sie|ihre?\w?|wir|vous|votre|nous|usted|você|uw|anda|вы|ваш\w*|мы)\b|dear\b
    please|bitte|veuillez|por favor|lütfen|пожалуйста|уважаем|您|请|ください|바랍니다|يرجى|الرجاء
    لطفا
""")
_APOLOGY = any_of(r"""
    sorry|apolog|inconvenien|patience|unfortunately|regret|oops|leider|entschuldig|verständnis|désolé
    excus|sentimos|disculp|desculp|lamenta|scusi|spiac|przeprasz|özür|maaf|извин|сожалению|عذر|نعتذر
    نأسف|抱歉|申し訳|ご迷惑|죄송|불편|ขออภัย
""")
_REMEDY = any_of(r"""
    try (?:\w+ )?again|retry|refresh|reload|later\b|shortly|soon\b|contact|call (?:us|our)|webmaster
    administra|help ?desk|(?:believe|think|feel)\b.{0,60}(?:error|mistake|incorrect)|javascript
    später|kontakt|réessay|plus tard|más tarde|mais tarde|più tardi|contat|hubungi|позже|обрати
    稍后|联系|しばらく|問い?合|문의|اتصال|تواصل
""")
_RETRY = any_of(r"try (?:\w+ )?again|(?:be|come|check) (?:right )?back|administrator|please wait")
_RULE = any_of(r"""
    polic(?:y|ies)|regulat|laws?\b|legal|court|complian|authorit|ministry|firewall|proxy|categor
    gesetz|loi\b|ley\b|legge|kanun|karar|peraturan|закон|решени|реестр|قانون|قوانین|أنظمة|سياسة|法律|법률
""")
_DIAGNOSTIC = re.compile(
    r"\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[0-9a-f]{16,}\b|\b(?:http|error|code|status)\W{0,3}[45]\d\d\b"
    r"|\b(?:reference|incident|ray|request|support|event|error|trace) ?(?:id\b|code|number|#)"
    r"|\b(?:url|ip|reason|category|user|host) ?:"
)
_SURE_SIGNS = (_POINTS_AT_ITSELF, _APOLOGY, _DIAGNOSTIC, _RETRY)
_REPORTED_SPEECH = re.compile(r"\b(?:said|says|told|according to|spokes\w+|sagte|dijo|a déclaré)\b")
_STORY_MARKUP = (
    'meta[property="article:published_time"], [itemprop=datePublished], article time, pre code'
)
_TRANSIENT_MARKUP = "meta[name=robots i][content*=noindex i], meta[http-equiv=refresh i]"


def reason_by_shape(document: Document, titles: list[str], text: str) -> str | None:
    if len(text) > _MAX_NOTICE_LENGTH:
        return None
    opening = SENTENCE_END.split(unquoted(text[:_OPENING_LENGTH]))
    statements = [it for it in opening if _SUBJECT.search(it) and not PERSONAL.search(it)]
    if not statements:
        return None
    in_title = _trouble_in([unquoted(it) for it in titles])
    in_text = _trouble_in(statements)
    if not in_text and not in_title:
        return None
    words = unquoted(text)
    # Advice on a car's maintenance also speaks to "you" of services, so one sign must be sure.
    is_check = in_title == in_text == BOT_CHECK.reason and "browser" in words
    is_ban = in_text == DENIED.reason and _RULE.search(words) and _READER.search(words)
    if not is_check and not is_ban and not any(it.search(words) for it in _SURE_SIGNS):
        return None
    signs = _signs_in_wording(words) + _signs_in_markup(document) + bool(in_title and in_text)
    if signs < _ENOUGH_SIGNS or _story_length(document, words) >= _STORY_LENGTH:
        return None
    return in_title or in_text


def _trouble_in(sentences: list[str]) -> str | None:
    text = "\n".join(sentences)
    return next((reason for reason, stems in _TROUBLES.items() if stems.search(text)), None)


def _signs_in_wording(words: str) -> int:
    signs = (_POINTS_AT_ITSELF, _READER, _APOLOGY, _REMEDY, _RULE, _DIAGNOSTIC)
    against = len(PERSONAL.findall(words)) > 1 or _REPORTED_SPEECH.search(words) is not None
    is_long = len(words) > _LONG_NOTICE
    return sum(it.search(words) is not None for it in signs) - 2 * against - is_long


def _signs_in_markup(document: Document) -> int:
    is_bare = len(document.select("a[href]")) <= _MAX_BARE_LINKS
    is_transient = document.select_one(_TRANSIENT_MARKUP) is not None
    is_dated = document.select_one(_STORY_MARKUP) is not None
    return (1 if is_bare else -1) + is_transient - 3 * is_dated


def _story_length(document: Document, words: str) -> int:
    """How much is in sentences that no notice would hold, leaving out a folded explanation."""
    folded = " ".join(normalized("".join(it.text for it in document.select("details")[:3])).split())
    topics = (_SUBJECT, _READER, _APOLOGY, _REMEDY, _RULE, *_TROUBLES.values())
    return sum(
        length
        for sentence in SENTENCE_END.split(words)
        if (length := weighted_length(sentence)) >= _LABEL_LENGTH
        and sentence not in folded
        and not any(it.search(sentence) for it in topics)
    )
