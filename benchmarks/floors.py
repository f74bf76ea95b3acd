"""The least that each out-of-fold figure may be. Each leaves room for another training seed."""

FLOORS = {
    "F1, wcxb": 0.865,
}


def missed(figures: dict[str, float]) -> list[str]:
    return [
        f"{name} is {figures[name]:.3f}, below its floor of {floor}"
        for name, floor in FLOORS.items()
        if figures[name] < floor
    ]
