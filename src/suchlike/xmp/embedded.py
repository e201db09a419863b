"""What a photo's file says about itself, as XMP: all that a sidecar would otherwise hide.

EXIF's dates, GPS and camera settings are not converted without need. No program drops them for a
sidecar, and a copy would hide a later correction.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from suchlike.text import printable
from suchlike.xmp.containers import read_blocks
from suchlike.xmp.document import Field, Xmp
from suchlike.xmp.keywords import SUBJECT, WRITTEN, Keywords
from suchlike.xmp.tags import RECORD, our_tags, own_keywords, remove_tags

_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
}


def _field(name: str, array: str | None = None) -> Field:
    prefix, local = name.split(":")
    return Field(prefix, _NAMESPACES[prefix], local, array)


# Where XMP lacks a property, it comes from the first of these that the file has. A number is a
# dataset of IPTC's second record, and a name is a tag of EXIF.
_EQUIVALENTS: dict[Field, tuple[int | str, ...]] = {
    _field("dc:title", "Alt"): (5, "XPTitle"),
    _field("dc:description", "Alt"): (120, "ImageDescription", "UserComment", "XPComment"),
    _field("dc:creator", "Seq"): (80, "Artist", "XPAuthor"),
    _field("dc:rights", "Alt"): (116, "Copyright"),
    _field("exif:UserComment", "Alt"): ("UserComment",),
    _field("xmp:Rating"): ("Rating",),
    _field("photoshop:Urgency"): (10,),
    _field("photoshop:Category"): (15,),
    _field("photoshop:SupplementalCategories", "Bag"): (20,),
    _field("photoshop:Instructions"): (40,),
    _field("photoshop:AuthorsPosition"): (85,),
    _field("photoshop:City"): (90,),
    _field("Iptc4xmpCore:Location"): (92,),
    _field("photoshop:State"): (95,),
    _field("Iptc4xmpCore:CountryCode"): (100,),
    _field("photoshop:Country"): (101,),
    _field("photoshop:TransmissionReference"): (103,),
    _field("photoshop:Headline"): (105,),
    _field("photoshop:Credit"): (110,),
    _field("photoshop:Source"): (115,),
    _field("photoshop:CaptionWriter"): (122,),
}
_ORIENTATION = _field("tiff:Orientation")
_DATES = tuple(map(_field, ("exif:DateTimeOriginal", "xmp:CreateDate", "photoshop:DateCreated")))
_ZONE = re.compile(r"[+-]\d\d:\d\d")
_IPTC_KEYWORDS = 25
_IPTC_CUTS = range(61, 65)  # Writers cut a keyword at 64 bytes, or at the character before.


class Embedded(NamedTuple):
    """The user's `keywords`, the `fields` of XMP that hold them, and all other `properties`."""

    keywords: Keywords
    fields: set[Field]
    properties: Xmp


def read_embedded(path: Path) -> Embedded:
    """As far as it can be made out. Raises OSError."""
    keywords, properties, ours = Keywords(), Xmp(), set[str]()
    fields = {SUBJECT}  # It also stands for the keywords of IPTC and EXIF.
    older: dict[int | str, list[bytes]] = defaultdict(list)
    for name, data in read_blocks(path):
        if name == "xmp":
            with suppress(ValueError):
                packet = Xmp(data, salvage=True)
                keywords |= own_keywords(packet)
                ours.update(tags := our_tags(packet))  # A photo manager put them into the file.
                remove_tags(packet, tags)
                fields.update(filter(packet.has, WRITTEN))
                properties.fill_from(packet, (*WRITTEN, RECORD))
        elif name == "iptc":
            for number, value in _datasets(data):
                older[number].append(value)
        else:
            older[name].append(data)
    for field, sources in _EQUIVALENTS.items():
        values = next(filter(None, (_texts(older[source]) for source in sources)), None)
        if values and not properties.values(field):
            properties.set(field, values)
    _defer_to_exif(properties, older)
    cut = {word.encode()[:length] for word in keywords.flat for length in _IPTC_CUTS}
    words = _texts([word for word in older[_IPTC_KEYWORDS] if word not in cut])
    words += _texts(b";".join(older["XPKeywords"]).split(b";"))
    own = tuple(printable(word) for word in words if word not in ours)
    return Embedded(keywords | Keywords(own), fields, properties)


def _defer_to_exif(properties: Xmp, older: dict[int | str, list[bytes]]) -> None:
    """Inside a file, EXIF's orientation and date win over XMP's. In a sidecar, XMP's would."""
    turn, taken, zone = (
        "".join(_texts(older[name])[:1])
        for name in ("Orientation", "DateTimeOriginal", "OffsetTimeOriginal")
    )
    if turn and properties.values(_ORIENTATION) != [turn]:
        properties.delete(_ORIENTATION)
    with suppress(ValueError):  # There is none, or the camera's clock was never set.
        moment = datetime.strptime(taken, "%Y:%m:%d %H:%M:%S").isoformat()
        dates = [date for field in _DATES for date in properties.values(field)]
        agrees = any(date.startswith(moment) for date in properties.values(_DATES[0]))
        if not agrees and not all(date.startswith(moment) for date in dates):
            properties.set(_DATES[0], [moment + zone * bool(_ZONE.fullmatch(zone))])


def _datasets(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while data[at : at + 1] == b"\x1c":
        name, length, at = data[at + 1 : at + 3], int.from_bytes(data[at + 3 : at + 5]), at + 5
        if length & 0x8000:  # The real length follows, in this many bytes.
            length, at = int.from_bytes(data[at : at + length - 0x8000]), at + length - 0x8000
        if len(name) == 2 and name[0] == 2:
            yield name[1], data[at : at + length]
        at += length


def _texts(values: list[bytes]) -> list[str]:
    """Each once, without its padding, and as XML can hold it."""
    texts = (_decoded(value.strip(b"\0 \t\r\n").partition(b"\0")[0]).strip() for value in values)
    lines = (map(printable, text.expandtabs().splitlines()) for text in texts if text)
    return list(dict.fromkeys(map("\n".join, lines)))


def _decoded(text: bytes) -> str:
    # Writers often leave out the mark for UTF-8, and other text is hardly ever valid as UTF-8.
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")
