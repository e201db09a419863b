"""`--not *.jpg` reaches us as `--not a.jpg b.jpg`, in which b.jpg would mean the opposite."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path

import click

from suchlike.cli.terminal import notice
from suchlike.library.selection.selection import Where

_OF_PHOTOS = ("--not", "--remove")
# These often stand just before an argument, so only what could be a second value is a stray.
_OF_FOLDERS = ("--in", "--exclude", "--name", "--move-to", "--copy-to", "--link-to")
_OF_NAMES = ("--keyword", "--person", "--place", "--camera", "--concept", "--without")
_OF_WORDS = (*_OF_NAMES, "--text", "--without-text", "--says")
_REPEATED = (*_OF_PHOTOS, *_OF_NAMES, "--exclude", "--name")
_ENOUGH = {"concept", "text", *Where.__annotations__} - {"within", "refresh"}  # For a search.


class RefusingStrays(click.Command):
    """Refuses a call in which more values follow such a flag, and spells out both meanings."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(args)
        rest = super().parse_args(ctx, args)
        if ctx.resilient_parsing:
            return rest
        for at, word in enumerate(takewhile("--".__ne__, given)):
            flag, start = word.partition("=")[0], at + (1 if "=" in word else 2)
            known = flag in _OF_PHOTOS + _OF_FOLDERS + _OF_WORDS
            if known and (count := _strays(ctx, given, at, start)):
                self._spell_out(given, flag, at, slice(start, start + count))
                ctx.fail(f"{flag} takes one value, and more follow it. Nothing was changed.")
        return rest

    def _spell_out(self, given: list[str], flag: str, at: int, strays: slice) -> None:
        command = sys.argv[1 : -len(given)] if sys.argv[-len(given) :] == given else [self.name]
        repeated = [word for stray in given[strays] for word in (flag, stray)]
        joined = " ".join(given[strays.start - 1 : strays.stop])
        meanings = {}
        if flag in _OF_WORDS:
            meanings["If they belong together, quote them:"] = [*given[: strays.start - 1], joined]
        if flag in _REPEATED:
            meanings[f"To give them all to {flag}, repeat it:"] = given[: strays.start] + repeated
        if flag not in _OF_WORDS:
            meanings[f"If the others are not meant for {flag}, put them before it:"] = (
                given[:at] + given[strays] + given[at : strays.start]
            )
        if flag == "--in":
            notice("To search several folders, index them, and then leave --in out.")
        for meaning, words in meanings.items():
            notice(meaning)
            call = ["suchlike", *map(str, command), *words, *given[strays.stop :]]
            notice(f"  {shlex.join(call)}")


def _strays(ctx: click.Context, given: Sequence[str], at: int, start: int) -> int:
    """How many of the words from `start` on may have been meant for the flag at `at`."""
    flag, params = given[at].partition("=")[0], ctx.params
    following = list(takewhile(lambda word: not word.startswith("-"), given[start:]))
    if flag in _OF_PHOTOS:
        name = None if params.get("none") else params.get("name")
        return 0 if following[:1] == [name] and name not in given[:at] else len(following)
    value = given[start - 1].removeprefix(f"{flag}=")
    arguments = params.get("examples") or params.get("folders") or ()

    def leading(is_stray: Callable[[str], bool]) -> int:
        return len(list(takewhile(is_stray, following)))

    if flag in _OF_WORDS:
        return leading(lambda word: word in arguments and _is_no_path(word))
    if flag == "--exclude":
        folders_before = arguments[:1] != tuple(map(_path, following[:1]))
        return leading(lambda word: folders_before or _could_be_excluded(word, value, arguments))
    if flag == "--name":
        count = leading(lambda word: _in_one_glob(value, word) or _is_no_path(word))
    else:
        count = leading(lambda word: os.path.isdir(_path(word)) and not _is_inside(word, value))
    complete_without = len(arguments) > count or any(map(params.get, _ENOUGH))
    return count if complete_without else 0


def _could_be_excluded(word: str, first: str, folders: Sequence[Path]) -> bool:
    """Whether `word`, which was taken as one of the `folders`, could be a pattern like `first`."""
    if not os.path.isdir(_path(word)):
        return not os.path.isabs(_path(word))  # A whole path may be a drive that is away.
    siblings = os.path.isdir(first) and _path(first).parent == _path(word).parent
    if siblings and not os.path.lexists(_path(word) / _path(first).name):
        return True
    return any(_is_inside(word, folder) for folder in folders)


def _path(word: str | Path) -> Path:
    return Path(os.path.expanduser(word))


def _is_inside(inner: str, outer: str | Path) -> bool:
    return Path(os.path.abspath(_path(outer))) in Path(os.path.abspath(_path(inner))).parents


def _is_no_path(word: str) -> bool:
    """Whether it is a plain word or a pattern, and no file that is there or could be missing."""
    plain = not (set(word) & {".", "/", os.sep}) or "*" in word
    return plain and not os.path.lexists(_path(word))


def _in_one_glob(first: str, later: str) -> bool:
    return (
        os.path.dirname(first.rstrip(os.sep)) == os.path.dirname(later.rstrip(os.sep))
        and (first < later or first.casefold() < later.casefold())
        and (all(map(os.path.isdir, (first, later))) or all(map(os.path.isfile, (first, later))))
    )
