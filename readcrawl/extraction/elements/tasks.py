"""The boxes of a task list, as characters that every format can show."""

from turbohtml import Document, Text

TICKED, UNTICKED = "☑", "☐"

# A recipe's boxes are for the cook to tick. A task list's are disabled, or named as such.
_BOXES = 'input[type="checkbox" i]:is([disabled], .task-list-item *):is(li *):not(form input)'


def write_ticks(document: Document) -> None:
    for box in document.select(_BOXES):
        if box.matches("li > :first-child, li > :first-child > :first-child"):
            box.replace_with(Text(f"{TICKED if box.checked else UNTICKED} "))
