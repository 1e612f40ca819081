"""What the running Python knows of characters, as the tables that a plan reads."""

import functools
import sys

from towpath.rules.callbacks.row_program import table_of

# Latin, Greek, Cyrillic, Hebrew and Arabic, and then as far as the signs of currencies.
_CHARACTERS = [chr(point) for point in range(0x2100)]
_FAULT = -1

CASES = ("lower", "upper", "casefold", "swapcase", "title", "capitalize")
CLASSES = (
    "isalnum",
    "isalpha",
    "isdecimal",
    "isdigit",
    "isnumeric",
    "isspace",
    "islower",
    "isupper",
)


def _as_number(character: str) -> int:
    return int.from_bytes(character.encode(errors="surrogatepass"), "little")


@functools.cache
def case_table(method: str) -> object:
    """State 1 is within a word for `title`, and past the first character for `capitalize`."""
    later = str.lower if method in ("title", "capitalize") else getattr(str, method)
    first = str.title if method in ("title", "capitalize") else later
    items = []
    for character in _CHARACTERS:
        is_cased = character.islower() or character.istitle()
        state = is_cased if method == "title" else method == "capitalize"
        size = len(character.encode())
        for changed in first(character), later(character):
            # The small form of a capital sigma depends on what follows it.
            is_plain = (
                len(changed.encode()) == size and character != "\N{GREEK CAPITAL LETTER SIGMA}"
            )
            items.append(_as_number(changed) << 2 | state if is_plain else _FAULT)
        items.append(_FAULT)
    return table_of("i", items)


@functools.cache
def class_table(method: str) -> object:
    """State 1 is true so far, and state 2 false for good."""
    test = getattr(str, method)
    items: list[int] = []
    witness = {"islower": "a", "isupper": "A"}.get(method, "")
    for character in _CHARACTERS:
        is_neutral = witness and test(witness + character)
        items += (1, 1, 2) if test(character) else (0, 1, 2) if is_neutral else (2, 2, 2)
    return table_of("i", items)


def set_table(characters: str) -> object:
    bits = sum(1 << ord(each) for each in set(characters) if each.isascii())
    others = (_as_number(each) for each in characters if not each.isascii())
    return bits.to_bytes(16, sys.byteorder) + b"".join(n.to_bytes(8, sys.byteorder) for n in others)


@functools.cache
def spaces() -> object:
    """The ideographic space is the last."""
    return set_table("".join(filter(str.isspace, map(chr, range(0x3001)))))
