"""The options and argument types that several commands share."""

import math
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from suchlike.cli.output import Form, default_form
from suchlike.cores import usable_cores
from suchlike.errors import InputError
from suchlike.photos.formats import PHOTO_EXTENSIONS
from suchlike.store.location import library_folder
from suchlike.store.outputs import FileKind, check_output, check_output_folder

if TYPE_CHECKING:
    from suchlike import Library
    from suchlike.library.records import Normalisation

_SHARED = "suchlike.shared"


class Shared(NamedTuple):
    """The options that every command takes, before or after its name."""

    library: Path | None = None
    threads: int | None = None
    device: str = "cpu"
    model_folder: Path | None = None


def shared() -> Shared:
    """What the user gave for them in the running command."""
    return Shared(**click.get_current_context().meta.get(_SHARED, {}))


def open_library(
    encoder: str | None = None, normalisation: "Normalisation | None" = None
) -> "Library":
    """The library that the running command was pointed at. Use it in a `with` block."""
    from suchlike import Library

    given = shared()
    return Library(
        given.library,
        encoder=encoder,
        normalisation=normalisation,
        model_folder=given.model_folder,
        device=given.device,
        threads=given.threads,
    )


def add_shared_options(command: click.Command) -> None:
    """Give `command`, and all commands under it, the options in `Shared`."""
    present = {name for parameter in command.params for name in parameter.opts}
    for name, metavar, kind, text in (
        ("--library", "FOLDER", PATH, "The library. Default: $SUCHLIKE_LIBRARY, or your own."),
        ("--threads", "N", click.IntRange(min=1), "Use at most N cores."),
        ("--device", "NAME", str, "Where the model runs: cpu (the default), cuda or cuda:N."),
        ("--model-folder", "FOLDER", PATH, "Read the weights from here; download nothing."),
    ):
        if name not in present:
            option = click.Option(
                [name], type=kind, metavar=metavar, help=text, expose_value=False, callback=_keep
            )
            option.is_eager = True  # The check of a file to write needs to know the library.
            command.params.append(option)
    if isinstance(command, click.Group):
        for child in command.commands.values():
            add_shared_options(child)


def _keep(context: click.Context, parameter: click.Parameter, value: object) -> None:
    given = context.meta.setdefault(_SHARED, {})
    if value is not None:
        given[parameter.name] = value
    # NumPy's BLAS sizes its own threads, once, as it loads, and knows no container's limit.
    if parameter.name == "threads" and "numpy" not in sys.modules:
        cores = usable_cores(given.get("threads"))
        for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
            preset = os.environ.get(name, "")
            os.environ[name] = str(min(int(preset), cores) if preset.isdecimal() else cores)


def at_most_one(**given: object) -> None:
    """Refuse a call that gives two of these options. `copy_to` stands for --copy-to."""
    names = [
        "--" + name.strip("_").replace("_", "-")
        for name, value in given.items()
        if value is not None and value is not False and value != ()
    ]
    if len(names) > 1:
        raise click.UsageError(f"{names[0]} and {names[1]} cannot be used together.")


def output_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --json, --csv and -0 to a command, which receives the choice as `form`."""

    @click.option("--json", is_flag=True, help="Print one JSON object a line.")
    @click.option("--csv", is_flag=True, help="Print a table for spreadsheets.")
    @click.option("-0", "--null", is_flag=True, help="End each line with NUL, for xargs -0.")
    @wraps(function)
    def command(*arguments: Any, json: bool, csv: bool, null: bool, **options: Any) -> None:
        at_most_one(json=json, csv=csv, null=null)
        form: Form = "json" if json else "csv" if csv else "null" if null else default_form()
        function(*arguments, form=form, **options)

    return command


def encoder_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --encoder and --normalisation to a command that may make the library."""
    function = click.option(
        "--normalisation",
        type=NORMALISATION,
        help="For a new library: how vectors are scaled. Default: l2.",
    )(function)
    return click.option("--encoder", metavar="NAME", help=f"For a new library: {ENCODER_NAMES}.")(
        function
    )


class _Path(click.Path):
    """A path that is not looked at: a missing file is a failure (1), not a wrong call (2)."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if value == "":  # An unset shell variable must not come to mean this folder.
            self.fail("The path is empty.", param, ctx)
        return Path(os.path.expanduser(value))


class _OutFile(_Path):
    """A file to write. It is checked at once, so that no long work is done in vain."""

    def __init__(self, kind: FileKind) -> None:
        super().__init__(dir_okay=False)
        self._kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = super().convert(value, param, ctx)
        if str(value).endswith(os.sep):
            raise InputError(f"Cannot write {value}: it is a folder. Give a file's name.")
        check_output(path, self._kind, library_folder(shared().library))
        return path


class _OutFolder(_Path):
    """A folder to write into, which need not exist yet. It is checked at once, but not made."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = super().convert(value, param, ctx)
        check_output_folder(path, library_folder(shared().library))
        return path


def out_file(kind: FileKind) -> click.Path:
    """The type of an argument that names a file of this kind to write."""
    return _OutFile(kind)


def is_photo(path: Path) -> bool:
    """Whether there is a file at `path`, named like a photo."""
    return os.fsencode(path.suffix[1:].lower()) in PHOTO_EXTENSIONS and os.path.isfile(path)


class Number(click.FloatRange):
    """A number in a range. Click's own lets "nan" and "inf" through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def _example(text: str) -> str:
    """Left as text, since only the library can tell a box from a file with such a name."""
    if not text:
        raise click.BadParameter("The path is empty.")
    return text


def _only_one(
    context: click.Context, parameter: click.Parameter, given: tuple[Path, ...]
) -> object:
    if len(given) > 1:
        raise click.UsageError("--in takes one folder. Index several, and then leave --in out.")
    return given[0] if given else None


def within_option(text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add --in. A second one is refused, where Click would quietly drop the first."""
    return click.option(
        "--in", "within", type=PATH, multiple=True, callback=_only_one, metavar="FOLDER", help=text
    )


def _zoom(text: str) -> int | str:
    if text != "all" and not text.isdecimal():
        raise click.BadParameter(f"'{text}' is neither a number of regions nor 'all'.")
    return text if text == "all" else int(text)


EXAMPLE = _example
PATH = _Path()
OUT_FOLDER = _OutFolder(file_okay=False)
NORMALISATION = click.Choice(["l2", "l1", "none"])
ENCODER_NAMES = (
    "dinov2-small (the default), dinov2-small-fast, dinov2-base, resnet-50, resnet-50-outputs, "
    "hog, siglip2-base, or a FILE.onnx"
)

zoom_option = click.option(
    "--zoom",
    type=_zoom,
    metavar="B|all",
    help="Look closer, at B regions of each photo, for small things. 0 turns a concept's off.",
)
strictness_option = click.option(
    "--strictness",
    type=Number(-1, 1),
    metavar="S",
    help="Move the cut-off: toward 1 for fewer mistakes, toward -1 for fewer misses.",
)
among_option = click.option(
    "--concept",
    "concepts",
    multiple=True,
    metavar="NAME",
    help="Choose among these concepts only. Repeat it for more.",
)
refresh_option = click.option(
    "--no-refresh",
    "refresh",
    is_flag=True,
    callback=lambda context, parameter, value: not value,
    help="With --in: do not look for new or changed photos first.",
)
negatives_option = click.option(
    "--not",
    "negatives",
    multiple=True,
    type=EXAMPLE,
    metavar="EXAMPLE",
    help="A photo, or a folder of them, that should not match. Repeat it for more.",
)


def _once(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> str | None:
    if len(given) > 1:
        raise click.UsageError("Give --text once, with all the words inside one pair of quotes.")
    return given[0] if given else None


text_option = click.option(
    "--text",
    metavar="WORDS",
    multiple=True,
    callback=_once,
    help="What the photos show, in any language. The first use downloads a model of 1.5 GB.",
)
