"""Sizes on disk, as people write them."""

import re

import click

_PREFIXES = "kMGT"


def parse_size(text: str) -> int:
    """Bytes, from text such as "500MB", "2 GiB" or "0"."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?", text.lower(), re.ASCII)
    if not found:
        raise click.BadParameter(f"'{text}' is not a size such as 500MB or 2GB.")
    power = _PREFIXES.lower().index(found[2]) + 1 if found[2] else 0
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)


def size_text(size: int) -> str:
    """Such as "1.5 GB"."""
    power = min(len(_PREFIXES), (len(str(size)) - 1) // 3)
    if not power:
        return f"{size} B"
    return f"{size / 1000**power:.1f}".removesuffix(".0") + f" {_PREFIXES[power - 1]}B"
