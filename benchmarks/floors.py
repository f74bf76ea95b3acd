"""The least that each out-of-fold figure may be. Each leaves room for another training seed."""

FLOORS = {
    "manuals, complete": 0.98,
    "manuals, exact": 0.97,
    "manuals, clean": 0.97,
    "further manuals, complete": 0.87,
    "F1, wcxb": 0.868,
    "F1, wcxb article": 0.955,
    "F1, zyte": 0.955,
    "F1, trafilatura": 0.94,
    "news, whole": 0.9,
    "news, whole and clean": 0.65,
    "news, standfirst": 0.9,
    "news, byline": 0.82,
    "news, faulty stories in the least confident fifth": 0.3,
    "title": 0.815,
    "byline": 0.84,
    "date": 0.88,
    "page type": 0.81,
    "notices refused": 0.87,
    "real pages not refused": 0.995,
}


def missed(figures: dict[str, float]) -> list[str]:
    return [
        f"{name} is {figures[name]:.3f}, below its floor of {floor}"
        for name, floor in FLOORS.items()
        if figures[name] < floor
    ]
