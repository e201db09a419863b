"""A user's keywords, and how each field of XMP spells them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from suchlike.xmp.document import Field

SUBJECT = Field("dc", "http://purl.org/dc/elements/1.1/", "subject")
LIGHTROOM = Field("lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject")
DIGIKAM = Field("digiKam", "http://www.digikam.org/ns/1.0/", "TagsList", "Seq")
WRITTEN = (SUBJECT, LIGHTROOM, DIGIKAM)

# Each nested field, with its separator. We never add to the later ones, but digiKam copies tags
# there, and would bring back from them a tag that we have dropped.
NESTED = {
    LIGHTROOM: "|",
    DIGIKAM: "/",
    Field("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0/", "LastKeywordXMP"): "/",
    Field("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0", "LastKeywordXMP"): "/",
    Field("mediapro", "http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets"): "|",
}

# Where a slash parts the levels, digiKam writes one inside a name as a backslash.
_TO_SLASHES = str.maketrans({"|": "/", "/": "\\"})
_FROM_SLASHES = str.maketrans({"/": "|", "\\": "/", "|": "\N{BROKEN BAR}"})
_SEPARATORS = re.compile(r"\s*[|/\\\N{BROKEN BAR}][\s|/\\\N{BROKEN BAR}]*")


@dataclass(frozen=True)
class Keywords:
    """A user's own keywords. The levels of a `hierarchical` one are joined by "|"."""

    flat: tuple[str, ...] = ()
    hierarchical: tuple[str, ...] = ()

    def __or__(self, other: "Keywords") -> "Keywords":
        return Keywords(self.flat + other.flat, self.hierarchical + other.hierarchical)

    def completed(self) -> "Keywords":
        """With every keyword in both forms, and each once."""
        paths, words = _unique(self.hierarchical), _unique(self.flat)
        named = {key(name) for path in paths for name in (path, *levels(path))}
        paths += [word for word in words if key(word) not in named]
        listed = set(map(key, words))
        words += [levels(path)[-1] for path in paths if key(path) not in listed]
        return Keywords(tuple(_unique(words)), tuple(paths))

    def within(self, other: "Keywords") -> bool:
        paths = other.completed().hierarchical
        named = {key(name) for path in paths for name in (path, *levels(path))}
        return named.issuperset(map(key, self.flat + self.hierarchical))

    def spelled_for(self, field: Field) -> list[str]:
        r"""The values of one of the three fields that we write.

        >>> Keywords(hierarchical=("Music|AC/DC",)).spelled_for(DIGIKAM)
        ['Music/AC\\DC']
        """
        if field == SUBJECT:
            return list(self.flat)
        slashes = NESTED[field] == "/"
        return [path.translate(_TO_SLASHES) if slashes else path for path in self.hierarchical]


def path_in(field: Field, value: str) -> str:
    """A value of a nested field, with its levels joined by "|"."""
    return value.translate(_FROM_SLASHES) if NESTED[field] == "/" else value


def levels(path: str) -> list[str]:
    return [level.strip() for level in path.split("|") if level.strip()] or [path]


def key(keyword: str) -> str:
    """The same for every spelling of a keyword, whichever separators its program chose."""
    spaced = " ".join(unicodedata.normalize("NFC", keyword).split())
    return _SEPARATORS.sub("|", spaced).strip("|")


def _unique(keywords: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for keyword in filter(None, keywords):
        first.setdefault(key(keyword), keyword)
    return list(first.values())
