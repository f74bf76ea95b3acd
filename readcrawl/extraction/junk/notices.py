"""How each kind of junk page words itself, in the major languages."""

import re
from dataclasses import dataclass

MAX_SHELL_LENGTH = 2000


def any_of(pattern: str) -> re.Pattern[str]:
    """A pattern in which each line break stands for |, matched from the start of a word."""
    alternatives = "|".join(line.strip() for line in pattern.strip().splitlines())
    return re.compile(f"(?<![a-zа-я])(?:{alternatives})")


@dataclass(frozen=True, slots=True)
class Notice:
    reason: str
    max_length: int
    """The longest text that can be such a notice, unless its title matches `heading`."""
    heading: re.Pattern[str]
    """A whole title that such a page has."""
    message: re.Pattern[str]
    """What it tells the reader."""
    subject: re.Pattern[str]
    """Words that put a sentence on the notice's subject."""


NOT_FOUND = Notice(
    "a 'not found' page",
    1500,
    heading=any_of(r"""
        (?:(?:oops|sorry|error|erreur|fehler|errore?|erro|ошибка|http) )*404(?: error| page)?
        (?:(?:oops|sorry|error|404|the) )*(?:(?:page|file|article|post) )?not found(?: 404| error)*
        (?:\w+ ){0,2}page (?:can.?t be found|(?:does ?n.?t|does not) exist|unavailable)
        (?:\w+ )?(?:404 )?(?:seite nicht gefunden|page (?:introuvable|non trouvée)|nothing found
            p[aá]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)
            страница не найдена)
        (?:404 )?(?:nie znaleziono strony|sayfa bulunamadı|页面不存在|页面未找到|找不到页面)
        (?:404 )?(?:ページが見つかりません(?:でした)?|페이지를 찾을 수 없습니다|الصفحة غير موجودة)
    """),
    message=any_of(r"""
        (?:page|article|content|story|post|url|file) (?:that )?you.{0,45} (?:not|no longer
            \w+n't) (?:be |seem to |currently )?(?:found|exist|available|here)
        (?:page|article|content|story|post) (?:that )?you.{0,45} (?:been|was|has) (?:re)?(?:moved
            deleted)
        (?:this|that|the|requested) (?:page|url|article|post|content)\b.{0,50}(?:not
            n't) (?:be |seem to )?(?:found|exist)
        (?:this|that) (?:page|article|content|post) (?:is no longer available|no longer exists
            isn't available|has been (?:removed|deleted))
        we(?:'re| are| were)? (?:can't|cannot|could ?n[o']t|unable to
            did ?n[o']t)(?: seem to)? (?:find|locate) (?:th(?:e|at|is) (?:\w+ )?(?:page|article)
        what you)
        nothing was found at|404\n|(?:sorry|oops|404)\W+(?:\w+ )?not found|page not found[.!\n]
        seite.{0,60}(?:nicht gefunden|existiert (?:leider )?nicht|gibt es (?:leider )?nicht
            nicht (?:mehr verfügbar|finden))
        page.{0,60}(?:introuvable|n'existe (?:pas|plus)|pas été trouvée)
        p[aá]gina.{0,60}(?:no existe|no se (?:ha |pudo )?enc\w+|não (?:foi encontrada|existe)
            non (?:esiste|è stata trovata)|bestaat niet|niet (?:worden )?gevonden)
        no (?:hemos podido|pudimos|podemos) encontrar la página
        stron[ay].{0,50}nie (?:istnieje|została znaleziona)
        страниц[аы].{0,50}(?:не найдена|не существует|удалена)|sayfa.{0,30}bulunam
        [页頁]面.{0,12}(?:不存在|未找到|找不到|删除)|ページ[はが].{0,20}見つかりません
        페이지를 찾을 수 없|الصفحة.{0,30}غير موجودة
    """),
    subject=any_of(r"""
        404|not found|home|link|url|address|search|moved|removed|deleted|typ[eo]|spell|exist|archive
        look|find|menu|startseite|such|adres|accueil|lien|recherch|inicio|enlace|busc|cerca|zoek
        ссылк|адрес|главн|поиск|首页|网址|删除|トップ|削除|検索|주소
    """),
)

_PARKED = Notice(
    "a parked domain",
    2500,
    heading=any_of(r"""
        (?:this domain(?: name)?|\w+ [a-z]{2,6}) (?:is|may be) for sale|buy this domain
        domain (?:for sale|parked|expired)|parked domain
    """),
    message=any_of(r"""
        (?:this|the) (?:premium )?(?:domain|website)(?: name)?(?: \S+\.\w+)? (?:is|may be
            might be) (?:now |currently )?(?:for sale|available for (?:sale|purchase))
        [\w-]{1,63}\.[a-z]{2,8} (?:is|may be) (?:for sale|parked|available for (?:sale|purchase))
        (?:buy|get) this domain
        this (?:domain|web ?page|page)(?: name)? (?:is parked|has expired
            (?:has|was) (?:just |recently )?(?:been )?(?:recently )?registered)
        domain.{0,40}(?:steht zum verkauf|kaufen sie|können sie kaufen|wurde.{0,20}registriert
            ist geparkt)|diese domain kaufen
        (?:ce|le) (?:nom de )?domaine.{0,40}(?:à vendre|en vente)
        dom[ií]nio.{0,40}(?:en venta|a la venta|à venda|in vendita)
        domein(?:naam)?.{0,30}(?:te koop|gereserveerd)|domena.{0,30}na sprzedaż
        домен.{0,40}(?:прода[её]тся|припаркован)
        域名.{0,12}(?:出售|转让|已过期)|このドメイン.{0,15}(?:販売|売り|購入)
    """),
    subject=any_of(r"""
        dom[aeií]|домен|域名|ドメイン|buy|purchas|pric|offer|sale|sell|owner|payment|transfer|escrow
        regist|renew|brand|related|sponsor|advertis|search|hosting|trademark|kauf|preis|prix|precio
    """),
)

_PLACEHOLDER = Notice(
    "a server's placeholder page",
    1500,
    heading=any_of(r"""
        welcome to (?:nginx|openresty|caddy|centos)(?: on \w+(?: \w+)*)?|it works|iis windows server
        apache2? (?:\w+ ){0,3}(?:default|test) page(?: it works)?
        (?:\w+ ){0,3}default (?:web ?site )?page
        coming soon
        account suspended|(?:site |website )?(?:under construction|(?:down for|under) maintenance)
        50[0234] (?:internal server error|bad gateway|service (?:temporarily )?unavailable
            gateway time ?out)
    """),
    message=any_of(r"""
        if you (?:can )?(?:see|read|are seeing) this page.{0,60}server
        this is the default (?:\w+ ){0,2}page
        our new (?:web)?site is (?:coming|on its way|launching)
        this page is used to test the proper operation|this (?:hosting )?account has been suspended
        (?:this|our|the) (?:web ?)?site is (?:currently |temporarily )?(?:under construction
            (?:down for|undergoing|under) (?:scheduled )?maintenance)
        you see this page because there is no|future home of something
        error establishing a database connection
        hier entsteht (?:in kürze )?eine neue (?:internet|web|home)
        site (?:est )?en (?:construction|maintenance)
        sitio (?:web )?(?:está )?en (?:construcción|mantenimiento)
        sito (?:è )?in (?:costruzione|manutenzione)
        сайт.{0,20}(?:в разработке|на реконструкции)|网站.{0,4}(?:建设|维护)中
    """),
    subject=any_of(r"""
        apache|nginx|configur|install|file|director|document|host|packag|default|maint|back|soon
        upload|dom[aei]|account|/\w|bug|module|debian|ubuntu|bald|bientôt|pronto
    """),
)

BOT_CHECK = Notice(
    "a bot check",
    2000,
    heading=any_of(r"""
        just a moment|one more step|attention required
        (?:security|robot|bot|browser) check(?:point)?
        (?:human|bot|security) verification|are you (?:a )?(?:robot|human)
        verify(?: that)? you are (?:a )?human
        making sure you re not a bot
        pardon our interruption|captcha|checking your browser|ddos guard|un (?:instant|momento)
        (?:nur )?einen moment|один момент|请稍候|安全验证|人机验证
    """),
    message=any_of(r"""
        (?:verify|verifying|confirm|prove|make sure|making sure|know
            check)(?: that)? you(?:'re| are) (?:not )?(?:a |an )?(?:real )?(?:human|robot|bot
        person)
        checking (?:your browser|if the site connection)
        needs to review the security of your connection
        (?:unusual|suspicious|automated) (?:traffic|activity|requests|queries) (?:coming )?from your
        think (?:that )?you (?:were|are|might be) a (?:ro)?bot
        press (?:&|and) hold (?:to|the button)
        (?:complete|solve) the (?:security check|captcha|challenge|puzzle) (?:below|to)
        enter the characters you see
        you are seeing this because.{0,80}protect
        enable javascript and cookies to continue|security service to protect against malicious bots
        sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind
        vous (?:êtes (?:bien )?(?:un )?humain|n'êtes pas un robot)
        que (?:usted |você )?(?:eres|es|é) (?:un |um )?(?:ser )?humano
        (?:no eres|no es|não é) u[nm] rob[oô]
        (?:di essere|che sei) un (?:essere )?umano|non (?:sei|essere) un robot
        (?:een mens|geen robot) bent
        nie jesteś robotem|jesteś człowiekiem|вы (?:не робот|человек)|robot olmadığınızı
        [您你]是真人|不是机器人|完成.{0,4}验证|ロボットではない|人間であることを確認
        (?:로봇이 아님|사람인지)|لست روبوت
    """),
    subject=any_of(r"""
        (?:ro)?bot|human|captcha|verif|vérif|secur|sécur|segur|sicher|check|automat|traffic|network
        connect|ip\b|ray id|cookie|javascript|second|redirect|scrap|virus|malware|plugin|terms
        block|challenge|proof|mensch|prüf|verbindung|connexion|conex|провер|робот|запрос|验证|安全
        確認|확인
    """),
)

DENIED = Notice(
    "an 'access denied' page",
    1500,
    heading=any_of(r"""
        (?:(?:error|http|40[13]|429|451) )*(?:forbidden|access (?:is )?(?:denied|restricted)
            unauthorized|too many requests)
        (?:sorry )?you have been blocked|request (?:rejected|blocked)|40[13](?: error)?|error 10\d\d
        zugriff verweigert|accès (?:refusé|interdit)|acceso denegado|acesso negado|accesso negato
        toegang geweigerd|доступ (?:запрещ[её]н|ограничен)|访问被拒绝|拒绝访问
    """),
    message=any_of(r"""
        you (?:do not|don't) have (?:permission|authorization) to (?:access|view)
        you(?:'ve| have) been (?:temporarily )?(?:blocked|rate.limited)
        access to this (?:page|site|website|resource) (?:has been|is|was) (?:denied|blocked
            restricted|forbidden)
        your (?:ip(?: address)?|request|access)\b.{0,40}(?:has been|was
            is) (?:temporarily )?(?:blocked|banned|limited|denied)
        the requested url was rejected|the request could not be satisfied
        owner of this website.{0,60}banned
        security service to protect itself
        (?:not |un)available (?:in your (?:country|region|location)|in most european)
        (?:attempting|trying) to access this (?:web)?site from a country
        sie haben keine berechtigung|zugriff.{0,40}(?:wurde|ist) (?:verweigert|gesperrt|blockiert)
        vous n'avez pas (?:la permission|l'autorisation)|votre accès.{0,30}bloqué
        no tienes? permiso para acceder
        não tem permissão para acess|non hai i permessi per acced
        доступ к .{0,40}(?:запрещ|ограничен|заблокирован)
        [您你].{0,8}(?:没有权限|无权)访问|アクセス(?:が拒否|権限がありません)|접근이 (?:거부|차단)
    """),
    subject=any_of(r"""
        acc[eè]s|block|bloq|denied|permis|secur|reference|ray id|ip\b|owner|attack|trigger|vpn|proxy
        countr|region|europe|gdpr|legal|regulat|automat|network|zugriff|доступ|访问|アクセス
    """),
)

CONSENT = Notice(
    "a consent wall",
    40_000,
    heading=any_of(r"""
        before you continue(?: to \w+)?|we (?:value|care about|respect) your privacy|cookie consent
        (?:your )?privacy (?:choices|preference center)
        bevor sie (?:zu \w+ )?(?:fortfahren|weitergehen)
        avant (?:de continuer|d accéder à \w+)|antes de (?:continuar|ir a \w+)|prima di continuare
    """),
    message=any_of(r"""
        (?:we|this (?:web)?site|our (?:web)?site)\b.{0,90}(?:uses?|store|access).{0,40}(?:cookies
            information on (?:a|your) device)
        (?:its|our) \d+ partners|(?:consent|agree) to (?:the |our )?use (?:of )?cookies
        we and our (?:\d+ )?(?:\w+ )?partners|we (?:value|care about|respect) your privacy
        when you visit any website, it may store
        (?:wir|diese \w*seite|diese website).{0,60}(?:verwende|nutz|setz).{0,60}cookies
        wir und unsere (?:\d+ )?\w*partner|mit werbung (?:und tracking )?(?:weiter)?(?:lesen|nutzen)
        (?:nous|ce site).{0,50}utilis.{0,40}cookies|nos (?:\d+ )?partenaires
        (?:utilizamos|usamos|utiliza).{0,30}cookies
        (?:nuestros|nossos) (?:\d+ )?(?:socios|parceiros)
        (?:utilizziamo|usiamo|utilizza).{0,30}cookie|nostri (?:\d+ )?partner
        (?:gebruiken|gebruikt|gebruik van).{0,30}cookies|onze (?:\d+ )?partners
        (?:używamy|wykorzystujemy).{0,30}cookie
        использу(?:ем|ет).{0,20}(?:cookie|куки)|使用.{0,6}cookie|cookie.{0,8}(?:使用|利用)
        쿠키를 사용
    """),
    subject=any_of(r"""
        cookie|consent|priva|partner|partenaire|socios|parceiro|vendor|advert|ads?\b|personal
        person[ae]l
        data|dat[eio]|donn[ée]e|dados|gegeven|device|accept|acept|aceit|accett|reject|refus|rechaz
        choice|setting|preferen|track|measur|legitim|purpose|identif|profil|analy|information
        content
        service|withdraw|einwillig|zustimm|widerr|werb|anzeige|abo|inhalt|public|pubblic|contenu
        toestemm
        zgod|dan[ey]|данн|соглас|реклам|куки|同意|隐私|广告|広告|쿠키
    """),
)

WALL = Notice(
    "a login or subscription wall",
    4000,
    heading=any_of(r"""
        (?:please )?(?:log|sign) ?(?:in|up)(?: (?:or|to) \w+(?: \w+){0,2})?
        (?:login|subscription) required
        subscribe(?: now| to (?:read|continue))?|(?:members|subscribers) only|anmelden|anmeldung
        connexion|se connecter|iniciar sesión|entrar|accedi|inloggen|вход|войти|登录|ログイン|로그인
    """),
    message=any_of(r"""
        (?:subscribe|(?:log|sign) ?(?:in|up)|register|create an? (?:free )?account
            become a \w+)\b.{0,40} to (?:continue|keep reading|read|view|unlock|see|access)
        to (?:continue|keep) reading.{0,50}(?:subscri|log ?in|sign|regist)
        you (?:must|need to) (?:be (?:logged|signed) in|log ?in|sign in|be a \w+) to (?:view|read
            see|access|continue)
        (?:article|content|story|post
            page) is (?:only |exclusively )?(?:available |reserved |exclusive )?(?:only )?(?:for
        to) (?:our )?(?:pa\w+ |registered |premium )?(?:subscribers|members|users)
        you(?:'ve| have) (?:reached|read|used) (?:all |the )?(?:of )?your.{0,30}(?:limit
            free (?:articles|stories))
        (?:melden|registrieren) sie sich.{0,30}um.{0,40}(?:lesen|sehen|fortzufahren)
        (?:nur|exklusiv) für abonnent|weiterlesen mit \w+(?:\+| ?plus)
        réservée? (?:aux|à nos) abonnés|(?:abonnez|connectez)-vous pour (?:lire|continuer|accéder)
        (?:exclusivo|solo|sólo) para (?:suscriptores|assinantes)
        (?:suscríbete|inicia sesión|regístrate|assine|faça login) para (?:seguir|continuar|leer|ler)
        riservat[oa] agli abbonati|(?:abbonati|accedi) per (?:continuare|leggere)
        (?:alleen|exclusief) voor abonnees|log in om verder
        только (?:для )?подписчик|(?:войдите|подпишитесь|авторизуйтесь),? чтобы (?:чит|продолж
            прочит)|tylko dla (?:prenumerator|subskrybent)
        (?:登录|订阅)后.{0,6}(?:阅读|查看)|会員限定|続きを読むには|로그인.{0,4}(?:필요|후 이용)
    """),
    subject=any_of(r"""
        subscri|suscri|abonn|abo\b|abbona|assin|log ?in|sign|regist|account|member|password|passwor
        e-?mail|month|week|annual|year|trial|cancel|unlimited|acc[eè]s|exclusive|newsletter
        journalism
        premium|digital|offer|plan|app\b|apps\b|terms|privacy|article|artikel|art[ií]c|anmeld|monat
        kündb
        zugriff|zugang|mois|compte|illimit|ilimit|mes\b|cuenta|mese|подпис|аккаунт|парол|会員|登录
        订阅|ログイン|로그인
    """),
)

SCRIPT_SHELL = Notice(
    "a request for JavaScript",
    MAX_SHELL_LENGTH,
    heading=re.compile(
        r"(?:(?:page |app |content |is |now |still )*loading|please wait|one moment|redirecting"
        r"|wird geladen|lädt|bitte warten|chargement|en cours|cargando|carregando|caricamento"
        r"|laden|загрузка|(?:正在)?加载中?|読み込み中|로딩 ?중)(?: please wait| \w+)?"
    ),
    message=any_of(r"""
        (?:please|need to|must|have to) (?:enable|turn on|activate|allow) (?:javascript|js\b)
        enable javascript (?:to|and|in your)
        javascript (?:is|seems to be|appears to be|has been|must be
            needs to be) (?:currently )?(?:disabled|required|not (?:available|enabled|supported)
        turned off|enabled|off)
        (?:site|app|application|page|we)\b.{0,40}(?:requires?|needs?|without|relies on) javascript
        (?:have|has) javascript (?:disabled|turned off)
        (?:this|your) (?:web )?browser (?:version )?(?:is (?:not supported|no longer supported
            unsupported|out of date|outdated)|(?:isn't|does ?n[o']t) support)
        you(?:'re| are) using an? (?:unsupported|outdated|old)(?: web)? browser|unsupported browser
        please wait while.{0,40}load
        (?:aktivieren sie|aktiviere|activez|activer|activa|habilit[ae]r?|ativ[ea]r?|abilita(?:re)?
            attiva|schakel|włącz|включите)\b.{0,25}javascript
        javascript.{0,40}(?:deaktiviert|aktivieren|aktiviert sein|désactivé|desactivado
            deshabilitado|desativado|disabilitato|uitgeschakeld|отключ[её]н|を有効に|が無効
        를 활성화)
        (?:启用|开启|啟用) ?javascript|browser (?:wird nicht (?:mehr )?unterstützt|ist veraltet)
        navigateur (?:n'est (?:pas|plus) |est obsolète)|navegador (?:no es|não é) compat
    """),
    subject=any_of(r"""
        javascript|script|enabl|disabl|load|refresh|chrome|firefox|safari|edge|explorer|upgrad|updat
        version|setting|extension|block|experience|function|feature|app\b|cookie|connection|terms
        aktiv
    """),
)

NOTICES = (BOT_CHECK, DENIED, NOT_FOUND, _PARKED, _PLACEHOLDER, CONSENT, WALL)
