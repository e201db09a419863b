"""Our tags among a photo's own keywords, in the three fields that photo managers read.

A tag is `suchlike|NAME` in the nested fields, and plain `NAME` in the flat one. A plain keyword
of the user's is always copied into the nested fields, so one that stands there only under our
root is ours. That needs no record, which another program's rewrite could lose.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from suchlike.text import printable
from suchlike.xmp.document import Field, Xmp

ROOT = "suchlike"
SUBJECT = Field("dc", "http://purl.org/dc/elements/1.1/", "subject")
LIGHTROOM = Field("lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject")
DIGIKAM = Field("digiKam", "http://www.digikam.org/ns/1.0/", "TagsList", "Seq")
WRITTEN = (SUBJECT, LIGHTROOM, DIGIKAM)

# Each nested field, with its separator. We never add to the later ones, but digiKam copies tags
# there, and would bring back from them a tag that we have dropped.
_NESTED = {
    LIGHTROOM: "|",
    DIGIKAM: "/",
    Field("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0/", "LastKeywordXMP"): "/",
    Field("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0", "LastKeywordXMP"): "/",
    Field("mediapro", "http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets"): "|",
}

_Key = tuple[str, ...]


@dataclass(frozen=True)
class Keywords:
    """A user's own keywords. The levels of a `hierarchical` one are joined by "|"."""

    flat: tuple[str, ...] = ()
    hierarchical: tuple[str, ...] = ()

    def __or__(self, other: "Keywords") -> "Keywords":
        return Keywords(self.flat + other.flat, self.hierarchical + other.hierarchical)

    def completed(self) -> "Keywords":
        """With every keyword in both forms, and each once."""
        paths = _unique(self.hierarchical)
        named = _runs(paths)
        paths += [word for word in _unique(self.flat) if _key(word) not in named]
        words = _unique(self.flat)
        keys = set(map(_key, words))
        for path in paths:
            levels = _key(path)
            if not any(levels[start:] in keys for start in range(len(levels))):
                filled = [part.strip() for part in path.split("|") if any(_key(part))]
                words.append(filled[-1] if filled else path)
        return Keywords(tuple(_unique(words)), tuple(paths))

    def within(self, other: "Keywords") -> bool:
        whole = other.completed()
        return set(map(_key, self.flat + self.hierarchical)) <= _runs(whole.hierarchical)


def label(concept: str) -> str:
    """A concept's name as one level of a keyword: separators become their look-alikes."""
    name = unicodedata.normalize("NFC", printable(concept)).strip()
    return name.replace("/", "\N{DIVISION SLASH}").replace("|", "\N{BROKEN BAR}") or "_"


def our_tags(document: Xmp) -> list[str]:
    """The labels under our root."""
    keys = (_key(value) for field in (*_NESTED, SUBJECT) for value in document.values(field))
    return list(dict.fromkeys(key[1] for key in keys if _is_ours(key)))


def own_keywords(document: Xmp) -> Keywords:
    """The keywords that did not come from us."""
    paths = [
        value.replace(separator, "|")
        for field, separator in _NESTED.items()
        for value in document.values(field)
        if not _is_ours(_key(value))
    ]
    # darktable and Lightroom list every level as a flat keyword, so our root may be there too.
    tags = our_tags(document)
    ours = {(name,) for name in [*tags, ROOT] if tags} - _runs(paths)
    words = [w for w in document.values(SUBJECT) if _key(w) not in ours and not _is_ours(_key(w))]
    return Keywords(tuple(words), tuple(paths))


def set_tags(document: Xmp, tags: Collection[str], inherited: Keywords) -> None:
    """Make our tags exactly `tags`, which are labels.

    `inherited` are the photo's keywords from outside the document, which it would hide.
    """
    own = (own_keywords(document) | inherited).completed()
    dropped = {name for name in our_tags(document) if name not in tags}
    nested = {(ROOT, name) for name in dropped}
    flat = {(name,) for name in dropped | ({ROOT} if dropped and not tags else set())}
    flat -= {*map(_key, own.flat)}
    document.remove(SUBJECT, lambda value: _key(value) in flat or _key(value) in nested)
    for field in _NESTED:
        document.remove(field, lambda value: _key(value) in nested)
    if not tags:
        return
    paths = [*own.hierarchical, *(f"{ROOT}|{name}" for name in tags)]
    for field, values in (
        (SUBJECT, [*own.flat, *tags]),
        (LIGHTROOM, paths),
        (DIGIKAM, [path.replace("|", "/") for path in paths]),
    ):
        present = set(map(_key, document.values(field)))
        document.add(field, [value for value in _unique(values) if _key(value) not in present])


def _key(keyword: str) -> _Key:
    """A keyword's levels, the same whichever field it came from."""
    levels = re.split("[|/]", unicodedata.normalize("NFC", keyword))
    return tuple(level.strip() for level in levels if level.strip()) or ("",)


def _is_ours(key: _Key) -> bool:
    return len(key) == 2 and key[0] == ROOT


def _unique(keywords: Iterable[str]) -> list[str]:
    first: dict[_Key, str] = {}
    for keyword in filter(None, keywords):
        first.setdefault(_key(keyword), keyword)
    return list(first.values())


def _runs(paths: Iterable[str]) -> set[_Key]:
    """Every run of levels in `paths`: all that a flat keyword could stand for."""
    return {
        key[start:stop]
        for key in map(_key, paths)
        for start in range(len(key))
        for stop in range(start + 1, len(key) + 1)
        if stop - start <= 8 or stop - start == len(key)  # Keeps a freak keyword cheap.
    }
