"""Keeping users' right-to-left text, and their direction controls, from reordering the words around it.

Sentences are stored whole, with users' names inside, so this works on finished text. It uses the
left-to-right mark, which every renderer knows and which survives a line break; Unicode's isolates do neither.
"""

import re

_MARK = "\u200e"
_CONTROLS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f]")
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# The blocks that Unicode sets aside for right-to-left scripts, with their digits.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefe\U00010800-\U00010fff\U0001e800-\U0001efff]"
# One name goes on over spaces and a word's own marks. A digit or a comma may be ours, so it ends there.
_WORDS = f"{_LETTER}+(?:(?:[ \u00a0]+|[-_./'\"’…\u200c\u200d]+|&#3[49];){_LETTER}+)*"
_PHRASE = re.compile(rf"{_WORDS}(?: \({_WORDS}\))?")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _PHRASE.search(text) is not None


def without_controls(text: str) -> str:
    return text if text.isascii() else _CONTROLS.sub("", text)


def isolate(text: str) -> str:
    r"""Drop direction controls, and close off each right-to-left phrase. Doing it twice changes nothing.

    >>> isolate("5 kg\u202e to 17"), isolate("5 \u05e9\u05d7, 17") == "5 \u200e\u05e9\u05d7\u200e, 17"
    ('5 kg to 17', True)
    """
    return text if text.isascii() else _PHRASE.sub(rf"{_MARK}\g<0>{_MARK}", without_controls(text))


def for_terminal(text: str) -> str:
    r"""Also without the codes that move a terminal's cursor.

    >>> for_terminal("a\x1b[2Kb\rc\n")
    'a [2Kb c\n'
    """
    return isolate(CONTROL_CODES.sub(" ", text))
