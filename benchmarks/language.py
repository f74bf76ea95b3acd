"""How `textLang` compares with what pages declare, and what it costs."""

import time
from collections import Counter

import readcrawl
from benchmarks.corpora import folder_argument, load
from readcrawl.extraction.output.language import language_of


def main():
    corpora = ("wcxb", "zyte", "trafilatura", "mozilla", "fundus", "postlight")
    pages = load(folder_argument(__doc__), *corpora)
    found = (readcrawl.extract(page.html(), page.url or None) for page in pages)
    articles = [one for one in found if one.length >= 250]
    start = time.process_time()
    # Without the declaration, which is what it is compared with.
    tags = [language_of(one.text_content) for one in articles]
    print(f"{(time.process_time() - start) / len(tags) * 1000:.2f} ms for each of {len(tags)}")
    counts = Counter()
    for article, tag in zip(articles, tags, strict=True):
        declared = (article.lang or "").partition("-")[0]
        if tag is None or not declared:
            counts["undeclared" if tag else "null"] += 1
        elif tag == {"no": "nb"}.get(declared, declared):
            counts["as declared"] += 1
        else:
            counts["not as declared"] += 1
            print(f"  {declared} declared, {tag} found: {article.url}")
    print(dict(counts))


if __name__ == "__main__":
    main()
