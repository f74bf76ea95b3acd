"""Lists the corpus pages that are marked as partial, so that false marks can be found."""

from collections import Counter

import readcrawl
from benchmarks.corpora import folder_argument, load
from benchmarks.news_score import score_story


def main() -> None:
    folder = folder_argument(__doc__)
    for corpus in ("fundus", "zyte", "wcxb", "trafilatura", "postlight"):
        counts: Counter[str] = Counter()
        for page in load(folder, corpus):
            article = readcrawl.extract(page.html(), page.url)
            is_whole = corpus == "fundus" and score_story(page, article.text_content).is_whole
            counts.update(pages=1, whole=is_whole)
            if article.partial:
                counts[article.partial] += 1
                counts["whole and marked"] += is_whole
                print(f"  {article.partial} {page.name} {page.url}")
        print(f"{corpus}: {', '.join(f'{count} {name}' for name, count in (+counts).items())}")


if __name__ == "__main__":
    main()
