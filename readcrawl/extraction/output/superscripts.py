"""Superscripts and subscripts in plain text, where 10 to the 6 must not become 106.

Each character becomes one character, because highlights count them in the text and in the HTML.
"""

import re

_SIGNS = "0123456789+-−–"
_FORMS = {
    "sup": str.maketrans(_SIGNS + "()bcdfijklmnptxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵇᶜᵈᶠⁱʲᵏˡᵐⁿᵖᵗˣʸᶻ"),
    "sub": str.maketrans(_SIGNS + "ijklmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋ᵢⱼₖₗₘₙₚₜₓ"),
}
_NUMBER = re.compile(r"[+−–-]?[0-9]+([.,/][0-9]+)*[+−–-]?|[+−–-]")
# This leaves out the letters that end ordinals, as in 1º and 2e.
_EXPRESSION = re.compile(
    r"\(?([+−–-][0-9bcdfi-nptxyz]{1,3}|[0-9]*[bcdfi-nptxyz])([+−–/-][0-9bcdfi-nptxyz]{1,3})?\)?"
)


def script_text(tag: str, before: str, script: str, *, is_link: bool) -> str:
    """H2O, 1st and a footnote's link after a word read well as they are, and stay."""
    if tag == "sup" and not is_link and before.rstrip()[-1:].isdigit():
        before = before.rstrip()
    after_digit = before[-1:].isdigit()
    is_power = tag == "sup" and not is_link and (before[-1:].isalnum() or before.endswith(")"))
    if not (after_digit or is_power):
        return script
    after_symbol = after_digit or not (before[-2:-1].isalpha() or before[-1].isupper())
    if _NUMBER.fullmatch(script.strip()) or (after_symbol and _EXPRESSION.fullmatch(script)):
        return script.translate(_FORMS[tag])
    return f" {script}" if after_digit and script[:1].isdigit() else script
