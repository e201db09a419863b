"""When a clip was taken."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timezone

from av.video.frame import VideoFrame

# A clock that was never set counts from 1904 or 1970.
_FIRST_YEAR = 1971
_APPLE_TIME = "com.apple.quicktime.creationdate"
_SAMSUNG_ZONE = "com.samsung.android.utc_offset"
# AVCHD camcorders write the time into the frames, as decimal digits after the tags 0x18 and 0x19.
_CAMCORDER_TIME = re.compile(rb"MDPM.(?:.{5})*?\x18.(...)\x19(....)", re.DOTALL)


def time_taken(tags: Mapping[str, str], first_frame: VideoFrame) -> datetime | None:
    """By the camera's clock. Where only UTC is known, the result says so by its time zone."""
    tags = {name.lower(): value for name, value in tags.items()}
    for reading in _readings(tags, first_frame):
        if reading.year >= _FIRST_YEAR:
            return reading.replace(microsecond=0)
    return None


def _readings(tags: Mapping[str, str], frame: VideoFrame) -> Iterator[datetime]:
    for data in frame.side_data[:]:  # There may be several of one type.
        if match := _CAMCORDER_TIME.search(bytes(data)):
            with suppress(ValueError):
                yield datetime.strptime((match[1] + match[2]).hex(), "%Y%m%d%H%M%S")
    for name in (_APPLE_TIME, "date", "creation_time"):
        with suppress(KeyError, ValueError, OverflowError, OSError):
            reading = datetime.fromisoformat(tags[name].strip())
            if not tags[name].endswith("Z"):
                yield reading.replace(tzinfo=None)
            elif zone := _zone(tags):
                yield reading.astimezone(zone).replace(tzinfo=None)
            else:
                yield reading


def _zone(tags: Mapping[str, str]) -> timezone | None:
    with suppress(KeyError, ValueError):
        if (offset := datetime.strptime(tags[_SAMSUNG_ZONE], "%z").utcoffset()) is not None:
            return timezone(offset)
    return None
