"""A job's result: the article or why there is none, and whether a browser might do better."""

import re
from dataclasses import replace

from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.documents import DocumentKind, article_from, convert, document_kind
from readcrawl.extraction.job import Job, OcrTimeout, Result, UnreadableDocument
from readcrawl.extraction.kinds.notices import WHAT_IT_DOES, notice_verdict
from readcrawl.extraction.stages import run_stages
from readcrawl.file_types import binary_format
from readcrawl.model import (
    Article,
    Cause,
    Failure,
    Obstacle,
    Outcome,
    PageTooLarge,
    weighted_length,
)
from readcrawl.sources.decoding import page_text

_HTML_TAG = re.compile(rb"<(!doctype html|html|head|body|p|div|h1|article)[\s>]", re.I)
_FEED = re.compile(rb"\s*(<[?!][^>]*>\s*)*<(rss|feed|urlset|sitemapindex|rdf:RDF|svg)[\s>]")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
# These are a tenth of compressed or encrypted data. ISO-2022-JP needs escape, so it is left out.
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_MOST_CONTROLS = 0.03
_LONGEST_TEXT_NOTICE = 1500


def judge(job: Job) -> Result:
    if kind := document_kind(job.body, job.content_type, job.url):
        return replace(_judge_document(job, kind), is_document=True)
    if isinstance(job.body, bytes) and not _is_html(job.body, job.content_type or ""):
        detail = "the body is not HTML, a PDF or text"
        return Result(Failure(Outcome.UNSUPPORTED_TYPE, detail, obstacle=Obstacle.OTHER_TYPE))
    try:
        extraction = run_stages(job)
    except PageTooLarge as error:
        return Result(Failure(Outcome.TOO_LARGE, str(error)))
    article, verdict = extraction.article, extraction.verdict
    length = weighted_length(article.text_content)
    is_short, is_shell = length < job.min_length, verdict.cause is Cause.SCRIPT_SHELL
    value: Article | Failure = _too_short(length, job) if is_short else article
    if verdict.cause and not (is_short and is_shell):
        value = _refusal("page", verdict.cause)
    return Result(
        value,
        length,
        wants_browser=is_short or is_shell or not length,
        pager=extraction.pager,
        verdict=verdict,
        keep_missed=extraction.matches is not None and extraction.matches.has_missed,
    )


def _judge_document(job: Job, kind: DocumentKind) -> Result:
    try:
        converted = convert(kind, job.body, job.content_type, job.pdf)
        article = article_from(converted, job.url, job.markdown, pictures=job.pictures)
    except PageTooLarge as error:
        return Result(Failure(Outcome.TOO_LARGE, str(error)))
    except OcrTimeout as error:
        return Result(Failure(Outcome.TIMEOUT, str(error), outage=True))
    except UnreadableDocument as error:
        return Result(Failure(Outcome.UNSUPPORTED_TYPE, str(error)))
    length = weighted_length(article.text_content)
    # Servers send their notices as text too, but not as PDFs.
    if kind != "pdf" and length <= _LONGEST_TEXT_NOTICE:
        notice = notice_verdict(parse(article.content), article.title, article.text_content)
        if notice and notice.cause and notice.cause is not Cause.SCRIPT_SHELL:
            return Result(_refusal("text", notice.cause), length, verdict=notice)
    if length < job.min_length:
        short = _too_short(length, job)
        detail = "; ".join(filter(None, (short.detail, converted.missing)))
        return Result(replace(short, detail=detail, outage=converted.is_unfinished), length)
    article = replace(article, comments="") if job.comments else article
    return Result(article, length, missing=converted.missing, is_unfinished=converted.is_unfinished)


def _refusal(what: str, cause: Cause) -> Failure:
    return Failure(Outcome.NOT_ARTICLE, f"the {what} {WHAT_IT_DOES[cause]}", cause=cause)


def _too_short(length: int, job: Job) -> Failure:
    detail = f"{length} characters of text; min_length is {job.min_length}"
    return Failure(Outcome.TOO_SHORT, detail)


def _is_html(body: bytes, content_type: str) -> bool:
    head = body[:4096]
    if binary_format(head) or _FEED.match(head) or re.search("json|plain", content_type.lower()):
        return False
    if _HTML_TAG.search(head):
        return True
    text = page_text(head, content_type)
    if _JSON.match(text) or len(_CONTROL.findall(text)) > _MOST_CONTROLS * len(text):
        return False
    return "html" in content_type.lower() or not head.strip()
