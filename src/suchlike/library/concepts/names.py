"""What a concept may be called."""

import unicodedata

from suchlike.errors import InputError

LONGEST = 255  # So that any folder's name will do.
# Letters and symbols by their category, which nevertheless show nothing.
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"


def checked_name(name: str) -> str:
    """Any name that a concept can have, as it is stored."""
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise _unreadable(name)
    # Bytes that were not UTF-8, as in an old folder's name, are spelled out.
    return name.encode(errors="backslashreplace").decode()


def check_new_name(name: str, remedy: str = "") -> None:
    """Stricter, since a concept from an earlier release keeps whatever name it has."""
    if len(name) > LONGEST:
        raise InputError(
            f"A concept's name may have {LONGEST} characters, and '{shortened(name)}' has "
            f"{len(name):,}. Give a shorter one.{remedy}"
        )
    if not any(unicodedata.category(c)[0] in "LNPS" and c not in _BLANKS for c in name):
        raise _unreadable(name, remedy)


def shortened(name: str) -> str:
    """For a message."""
    return name if len(name) <= LONGEST else name[:40] + "..."


def _unreadable(name: object, remedy: str = "") -> InputError:
    shown = shortened(ascii(name))
    return InputError(
        f"{shown} cannot be a concept's name. Give one with something to read.{remedy}"
    )
