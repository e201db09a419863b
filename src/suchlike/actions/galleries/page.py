"""A page of thumbnails in one HTML file, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from html import escape
from importlib.resources import files
from io import BytesIO
from itertools import compress
from pathlib import Path

from suchlike.advice import Advice
from suchlike.atomic import replacing
from suchlike.cores import usable_cores
from suchlike.errors import InputError, PhotoError
from suchlike.photos.boxes import box_around, clip_box
from suchlike.photos.decoding.pool import DecoderPool, OpenPhoto
from suchlike.photos.fragment import fragment_text
from suchlike.photos.geometry import Box
from suchlike.progress import OnProgress, Progress, silent
from suchlike.text import printable

_SIDE = 360
_QUALITY = 75
_SHAPES = (0.5, 3.0)  # Taller and wider pictures are cropped to these.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True)
class Tile:
    path: Path
    score: float | None = None
    box: Box | None = None  # Drawn on the photo, and shown enlarged if it is small.
    picture: bytes | None = None  # A JPEG to show instead of the file.
    badge: str = ""
    remark: str = ""
    doubtful: bool = False
    time: float | None = None  # Of the frame to show, in a clip.
    boxes: tuple[Box, ...] | None = None  # Of every instance. They are drawn in place of `box`.


@dataclass(frozen=True)
class Section:
    """`total` photos, of which `tiles` are shown. `cutoff` is a line drawn above the section."""

    title: str
    tiles: Sequence[Tile]
    total: int
    note: str = ""
    quiet: bool = False  # Its photos are not the matches, so a shared page leaves it out.
    cutoff: str = ""


@dataclass(frozen=True)
class FigureTable:
    """A table, with a heading for each column and as each row's first cell."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    sections: Sequence[Section]  # One with no photo and no note is only counted at the top.
    warnings: Sequence[str] = ()
    contents: bool = False  # Whether to list each section, with its count, at the top.
    tables: Sequence[FigureTable] = ()


def write_page(
    path: Path,
    page: Page,
    threads: int | None,
    progress: OnProgress,
    *,
    paths: bool = False,
    share: bool = False,
) -> None:
    """Write `page`, atomically. Without `paths` it names files, but no folder."""
    if share and paths:
        raise InputError("A gallery for sharing cannot have paths, which name your folders.")
    if share:
        page = replace(page, sections=[_plain(one) for one in page.sections if not one.quiet])
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{_text(page.title)}</title>\n{_style()}",
        '<body class="suchlike">',
        _body(page, threads, progress, paths),
        f"<footer>Made by suchlike.{' A name links to the original file.' * paths}</footer>",
        "</body>\n</html>\n",
    ]
    shown = {tile.path for section in page.sections for tile in section.tiles}
    with replacing(path, made_from=sorted(filter(Path.is_absolute, shown))) as file:
        file.write("\n".join(parts).encode())


def _plain(section: Section) -> Section:
    """Remarks are for the library's owner, and may name an album or other concepts."""
    return replace(section, tiles=[replace(tile, remark="") for tile in section.tiles])


def notebook_html(page: Page) -> str:
    """`page` as a part of another page. It has no paths, since notebooks are handed on."""
    return f'{_style()}\n<div class="suchlike">\n{_body(page, None, silent, False)}\n</div>'


def _style() -> str:
    return f"<style>\n{files(__package__).joinpath('gallery.css').read_text()}</style>"


def _body(page: Page, threads: int | None, progress: OnProgress, paths: bool) -> str:
    tiles = [tile for section in page.sections for tile in section.tiles]
    figures = _figures(tiles, threads, progress, paths)
    # Advice is for the library's owner, and may name a folder.
    warnings = [text for text in page.warnings if paths or not isinstance(text, Advice)]
    parts = [
        f"<h1>{_text(page.title)}</h1>\n<p>{_text(page.summary)}</p>",
        *(f'<p class="warning">{_text(warning)}</p>' for warning in warnings),
        *map(_table, page.tables),
    ]
    headings = [f"{_text(s.title)} <small>{s.total:,}</small>" for s in page.sections]
    shown = [bool(s.total or s.note or not page.contents) for s in page.sections]
    if page.contents:
        links = (
            f'<a href="#s{number}">{text}</a>' if shown[number] else f"<span>{text}</span>"
            for number, text in enumerate(headings)
        )
        parts += ["<nav>", *links, "</nav>"]
    for number, section in compress(enumerate(page.sections), shown):
        if section.cutoff:
            parts.append(f'<div class="cutoff">{_text(section.cutoff)}</div>')
        parts += [
            f'<section id="s{number}" class="{"quiet" * section.quiet}">',
            f"<h2>{headings[number]}</h2>" + f"<p>{_text(section.note)}</p>" * bool(section.note),
            '<div class="photos">',
            *(figures[tile] for tile in section.tiles),
            "</div></section>",
        ]
    return "\n".join(parts)


def _table(table: FigureTable) -> str:
    lines = ["".join(f"<th>{_text(column)}</th>" for column in table.columns)]
    for heading, *cells in table.rows:
        lines.append(f"<th>{_text(heading)}</th>" + "".join(f"<td>{_text(c)}</td>" for c in cells))
    rows = "\n".join(f"<tr>{line}</tr>" for line in lines)
    note = f"<p>{_text(table.note)}</p>" * bool(table.note)
    return f'<h2>{_text(table.title)}</h2>{note}\n<div class="grid"><table>{rows}</table></div>'


def _figures(
    tiles: Sequence[Tile], threads: int | None, progress: OnProgress, paths: bool
) -> dict[Tile, str]:
    workers, distinct = usable_cores(threads), list(dict.fromkeys(tiles))
    figures: dict[Tile, str] = {}
    # The decoders close first, which ends the waiting threads at once after Ctrl-C.
    with ThreadPoolExecutor(workers) as pool, DecoderPool(workers) as decoders:
        drawn = pool.map(lambda tile: _figure(tile, decoders, paths), distinct)
        for tile, figure in zip(distinct, drawn, strict=True):
            figures[tile] = figure
            progress(Progress("Making the gallery", len(figures), len(distinct)))
    return figures


def _figure(tile: Tile, decoders: DecoderPool, paths: bool) -> str:
    """A photo that cannot be read gets a blank with the reason."""
    time = tile.time
    try:
        if tile.picture is not None:
            shape, inner = _stored(tile.picture, tile.path)
        else:
            with decoders.open(tile.path, tile.time) as photo:
                shape, inner = _photo(photo, tile.box, tile.boxes)
                time = photo.time
    except PhotoError as error:
        shape, inner = 4 / 3, _text(error.reason)
    if tile.badge:
        inner += f'<span class="badge">{_text(tile.badge)}</span>'
    if time is not None:
        inner += f'<span class="time">&#9654; {int(time // 60)}:{int(time % 60):02}</span>'
    caption = f'<span title="{_text(tile.path.name)}">{_text(tile.path.name)}</span>'
    if paths and tile.path.is_absolute():
        link = escape(tile.path.as_uri() + fragment_text(None, tile.time))
        caption = f'<a href="{link}" title="{_text(tile.path)}">{_text(tile.path.name)}</a>'
    if tile.boxes is not None:
        inner += f'<span class="count">&times;{len(tile.boxes):,}</span>'
    if tile.score is not None:
        caption += f"<b>{tile.score:.2f}</b>"
    return (
        f'<figure class="{"doubtful" * tile.doubtful}" style="--shape:{_clamped(shape):.3f}">'
        f'<div class="frame">{inner}</div><figcaption>{caption}</figcaption>'
        + f'<p class="remark">{_text(tile.remark)}</p>' * bool(tile.remark)
        + "</figure>"
    )


def _stored(picture: bytes, path: Path) -> tuple[float, str]:
    from PIL import Image

    try:
        with Image.open(BytesIO(picture), formats=["JPEG"]) as image:
            return image.width / image.height, _image(picture, "cropped")
    except OSError as error:
        raise PhotoError(
            path, "its saved picture is damaged: run `suchlike check --repair`"
        ) from error


def _photo(photo: OpenPhoto, box: Box | None, boxes: Sequence[Box] | None) -> tuple[float, str]:
    width, height = photo.width, photo.height
    box = box if boxes is None else next(iter(boxes), None)
    shape = _clamped(width / height)
    box = clip_box(box, width, height) if box else None
    across, down = max(1, round(height * shape)), max(1, round(width / shape))
    shown = box_around(box or Box(0, 0, width, height), across, down, width, height)
    inner = _image(photo.jpeg(_SIDE, shown, _QUALITY, exact=True))
    for one in (drawn := boxes or ([box] if box else [])):
        left, top = (one.x - shown.x) / shown.width, (one.y - shown.y) / shown.height
        wide, high = one.width / shown.width, one.height / shown.height
        place = f"left:{left:.2%};top:{top:.2%};width:{wide:.2%};height:{high:.2%}"
        inner += f'<span class="box{" thin" * (len(drawn) > 5)}" style="{place}"></span>'
        if len(drawn) == 1 and max(wide, high) < 0.25:
            side = round(1.5 * max(one.width, one.height))
            around = box_around(one, side, side, width, height)
            close = photo.jpeg(_SIDE // 3, around, _QUALITY, exact=True)
            inner += _image(close, "inset left" if left + wide / 2 > 0.5 else "inset")
    return shape, inner


def _clamped(shape: float) -> float:
    return min(max(shape, _SHAPES[0]), _SHAPES[1])


def _image(jpeg: bytes, kind: str = "") -> str:
    return f'<img class="{kind}" alt="" src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">'


def _text(text: str | Path) -> str:
    return escape(printable(text))
