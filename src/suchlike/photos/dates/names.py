"""The date in a file's name, as phones, messengers, screenshots and cloud uploads write it."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from suchlike.photos.dates.times import local_time

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAMED = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR}([-_. ])(?P<month>\d\d)\2(?P<day>\d\d)(?!\d)")
_YEAR_LAST = re.compile(rf"(?<!\d)(?P<day>\d\d)([-.])(?P<month>\d\d)\2{_YEAR}(?!\d)")
_SPELLED = (
    re.compile(rf"(?<![a-z\d])(?P<day>\d\d?)[-_. ]+{_NAMED}[-_., ]+{_YEAR}(?!\d)"),
    re.compile(rf"(?<![a-z]){_NAMED}[-_. ]+(?P<day>\d\d?)[-_., ]+{_YEAR}(?!\d)"),
    re.compile(rf"(?<!\d){_YEAR}[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]"),
)
_DIGITS = re.compile(rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)")
# After a date and perhaps a word such as "at": 081502, with or without milliseconds, or 8.15.02 PM.
_CLOCK = re.compile(
    r"(?:[-_ ,t]{0,3}|\s\D{1,7}\s)(?P<hour>\d\d|\d(?=\D))(?P<mark>[-_.: h]?)(?P<minute>\d\d)"
    r"(?:(?P=mark)|m)(?P<second>\d\d)(?:\d{3})?(?!\d)(?:\s?(?P<half>[ap])\.?m(?![a-z]))?"
)
# What follows eight digits that belong to a longer number, a hash, a UUID or a web site's id.
_IDENTIFIER = re.compile(r"[a-z\d]|-[\da-f]{4}-[\da-f]{4}-|[-_][\da-f]{7}")
# Only these programs are known to mean milliseconds since 1970 by thirteen digits.
_MILLISECONDS = re.compile(r"(?:fb_img_|mmexport|wx_camera_|microvideo_|line_)(1\d{12})(?!\d)")
_FIRST_DIGITAL_YEAR = 1990


def date_in_name(name: str) -> datetime | None:
    """None where the day and the month could be either way round, or digits could be a counter.

    >>> print(date_in_name("Screenshot 2021-03-15 at 8.15.02 PM.png"), date_in_name("4-7-2019.jpg"))
    2021-03-15 20:15:02 None
    """
    tomorrow = datetime.now() + timedelta(days=1)
    return next((date for date in _dates(name.lower()) if date and date <= tomorrow), None)


def _dates(name: str) -> Iterator[datetime | None]:
    for match in _DIGITS.finditer(name):
        if int(match["year"]) >= _FIRST_DIGITAL_YEAR:
            before, after = name[: match.start()], name[match.end() :]
            stands_alone = not before[-1:].isalnum() and not _IDENTIFIER.match(after)
            yield _date(match, needs_clock=not stands_alone)
    for pattern in (_YEAR_FIRST, *_SPELLED):
        yield from map(_date, pattern.finditer(name))
    for match in _YEAR_LAST.finditer(name):
        readings = {_date(match), _date(match, swapped=True)} - {None}
        if len(readings) == 1:
            yield readings.pop()
    if stamp := _MILLISECONDS.match(name):
        yield local_time(int(stamp[1]) // 1000)


def _date(
    match: re.Match[str], *, swapped: bool = False, needs_clock: bool = False
) -> datetime | None:
    month, day = _MONTH_NUMBERS.get(match["month"]) or int(match["month"]), int(match["day"])
    try:
        date = datetime(int(match["year"]), day if swapped else month, month if swapped else day)
    except ValueError:
        return None
    if clock := _CLOCK.match(match.string, match.end()):
        hour = int(clock["hour"])
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"] == "p" else 0)
        with contextlib.suppress(ValueError):
            return date.replace(hour=hour, minute=int(clock["minute"]), second=int(clock["second"]))
    return None if needs_clock else date
