"""How well `duplicateOf` finds made copies of real articles, and what it costs."""

import random
import re
import resource
import time
from collections import Counter

import readcrawl
from benchmarks.corpora import folder_argument, load
from readcrawl.near_copies import NearCopies

ELSEWHERE = "https://elsewhere.example/"


def edited(text, share, rng):
    """With that share of its words replaced. Two Chinese or Japanese characters are a word."""
    words = re.findall(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+|\s+", text)
    return "".join(one if one.isspace() or rng.random() > share else "changed" for one in words)


def variants(text, title, url, other, rng):
    """Each kind, whether it is a copy, and its text, title and address."""
    tenth = len(text) // 10
    yield "the same text, retitled, same site", True, (text, "New", url)
    restyled = text.replace("’", "'").replace("\n\n", "\n").replace(",", "")
    yield "other punctuation, retitled", True, (restyled, "New", ELSEWHERE)
    framed = f"{other[:tenth]} {text} {other[-tenth:]}"
    yield "20% added, retitled", True, (framed, "New", ELSEWHERE)
    yield "last 20% cut, retitled", True, (text[: 8 * tenth], "New", ELSEWHERE)
    yield "last 10% replaced", True, (text[: 9 * tenth] + other[:tenth], title, ELSEWHERE)
    yield "2% of words changed", True, (edited(text, 0.02, rng), title, ELSEWHERE)
    yield "1% of words changed, retitled", True, (edited(text, 0.01, rng), "New", ELSEWHERE)
    yield "1% of words changed, same site", True, (edited(text, 0.01, rng), title, url)
    for own in (5, 2, 1):
        story = other[: own * tenth] + text[own * tenth :]
        yield f"another story in a template of {10 - own}0%, same site", False, (story, "New", url)
    story = other[: 3 * tenth] + text[3 * tenth :]
    yield "another story in a template of 70%", False, (story, "New", ELSEWHERE)
    yield "10% of words changed, retitled, same site", False, (edited(text, 0.1, rng), "New", url)
    quoting = text[: 3 * tenth] + other[: 7 * tenth]
    yield "another story that quotes 30%", False, (quoting, "New", ELSEWHERE)


def accuracy(articles):
    rng, index, originals = random.Random(0), NearCopies(), []
    start = time.process_time()
    for number, (text, title, url) in enumerate(articles):
        if found := index.original_of(str(number), text, title, url):
            print(f"  {url} is a copy of {articles[int(found)][2]}")
        else:
            originals.append(number)
    took = (time.process_time() - start) / len(articles) * 1000
    print(f"{len(articles) - len(originals)} of {len(articles)} marked; {took:.2f} ms each")
    marked = Counter()
    for number in originals:
        text, title, url = articles[number]
        # Backwards, so that it is like no article.
        other = ""
        while len(other) < len(text):
            other += rng.choice(articles)[0][::-1]
        for kind, is_copy, variant in variants(text, title, url, other, rng):
            # An index for each, or the variants would be copies of one another.
            pair = NearCopies()
            pair.original_of("original", text, title, url)
            marked[kind, is_copy] += bool(pair.original_of("variant", *variant))
    for (kind, is_copy), count in marked.items():
        print(f"{count / len(originals):7.1%} marked  {'copy' if is_copy else 'none'}  {kind}")


def memory(count=1_000_000):
    rng, index = random.Random(0), NearCopies()
    before, start, marked = peak_megabytes(), time.process_time(), 0
    for number in range(count):
        url = f"https://site{number % 5000}.example/2026/01/a-story-with-a-usual-address-{number}"
        marked += bool(index.original_of(url, rng.randbytes(300).hex(), str(number), url))
    took = (time.process_time() - start) / count * 1000
    print(f"{count:,} texts: {peak_megabytes() - before} MB, {took:.2f} ms each, {marked} marked")


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main():
    folder = folder_argument(__doc__)
    # First, since it reads the process's peak.
    memory()
    pages = load(folder, "wcxb", "zyte", "trafilatura", "mozilla", "fundus", "postlight")
    found = (readcrawl.extract(page.html(), page.url or None) for page in pages)
    accuracy([(a.text_content, a.title or "", a.url or "") for a in found if a.length >= 250])


if __name__ == "__main__":
    main()
