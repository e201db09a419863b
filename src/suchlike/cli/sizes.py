"""Sizes on disk, as people write them."""

import re

import click

from suchlike.text import SIZE_PREFIXES


def parse_size(text: str) -> int:
    """Bytes, from text such as "500MB", "2 GiB" or "0"."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?", text.lower(), re.ASCII)
    if not found:
        raise click.BadParameter(f"'{text}' is not a size such as 500MB or 2GB.")
    power = SIZE_PREFIXES.lower().index(found[2]) + 1 if found[2] else 0
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)
