"""What a paywall says, in the major languages. The patterns are for lower-case text."""

import re


def _any_line(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(line.strip() for line in pattern.strip().splitlines()))


# Paying, joining or signing in.
ACCESS = _any_line(r"""
    subscri|sign in|sign up|log in|login|register|registr|\bmember|free trial|free account|upgrade
    unlock|premium|abonn|\babo\b|anmeld|einlogg|freischalt|connectez|suscri|suscrí
    inicia sesión|\bassin|abbona|accedi|inlog|prenumer|logg in|logga in|subskryp|zaloguj|wykup
    předpla|tilaa|\babone|berlangganan|подпис|войдите|передпла|会員|購読|ログイン
    订阅|訂閱|会员|會員|登录|付费|付費|구독|로그인|유료|اشترك|مشترك
""")
_WHOLE = "(?:full |whole |entire |complete )"
# That there is more to read.
CONTINUING = _any_line(rf"""
    continue reading|keep reading|finish reading|to continue\b|to read on\b|read the rest
    (?:read|unlock|access|view|see|get) (?:the {_WHOLE}|this {_WHOLE}?)(?:article|story|post)
    rest of (?:this|the) (?:article|story|post)|weiter ?(?:zu ?)?lesen|lesen sie weiter
    (?:ganzen|vollständigen|kompletten) (?:artikel|text|beitrag)|diesen artikel (?:zu )?lesen
    lire la suite|(?:continuer|poursuivre) (?:à lire|(?:la|votre) lecture)|lire cet article
    (?:seguir|sigue|continuar|continúa) leyendo|leer (?:este artículo|el artículo completo)
    continu(?:ar|e) (?:a ler|lendo)|ler este artigo|continua(?:re)? (?:a leggere|la lettura)
    leggere questo articolo|verder (?:te )?lezen|lees verder|läsa? vidare|fortsätta? läsa
    l[eæ]se? videre|czyta[jć] dalej|dalszy ciąg|číst dál|jatka lukemista|lukeaksesi|okumaya devam
    devamını oku|lanjut(?:kan)? (?:mem)?baca|продолжить чтение|читать (?:дальше|далее|полностью)
    дочитать|続き[をは]|全文|继续阅读|繼續閱讀|계속 읽|전문을|(?:متابعة|مواصلة) القراءة
""")
_ONLY = "(?:only |available |exclusive |exclusively |reserved )*"
# That this text is for some readers only.
RESERVED = _any_line(rf"""
    (?:article|story|post|content) is {_ONLY}(?:for|to) (?:\S+ ){{0,2}}(?:subscri|members)
    (?:artikel|inhalt|beitrag) (?:\S+ ){{0,4}}(?:für|nur) (?:\S+ )?abonnent
    (?:article|contenu) (?:est )?réservé aux? (?:\S+ )?abonn
    (?:artículo|contenido|nota) (?:es )?(?:exclusiv[oa]|solo) para (?:suscriptores|socios)
    (?:artigo|conteúdo|matéria) (?:é )?exclusiv[oa] (?:para|a) assinantes
    (?:articolo|contenuto) (?:è )?riservato agli abbonati
    artikel is (?:alleen|exclusief) voor abonnees
    (?:статья|материал) доступ\w+ (?:только )?(?:по подписке|подписчикам)
    (?:この記事|続き)は(?:有料)?(?:会員限定|有料記事)|(?:本文|文章)[为為](?:付[费費]|[会會][员員])
    유료 ?(?:회원|구독자) 전용
""")
# That some of it is left.
WITHHELD = _any_line(r"""
    il vous reste [\d.,]+\s?%|la suite (?:de cet article )?est réservée|残り ?[\d,]+ ?文字
    pozostało (?:jeszcze )?\d+ ?%|you(?:'ve| have) read \d+ ?% of|剩[余餘] ?\d+ ?%
    rest of this (?:article|story|post) is (?:only )?(?:for|available)
""")
