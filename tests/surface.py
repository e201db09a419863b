"""The public surface as a set of facts, each of which a later release must still have.

`python tests/surface.py FILE` records it, once for each release.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import shutil
import sys
import tempfile
import threading
import typing
from pathlib import Path

import click
import httpx
from fakes import write_photos

import suchlike
from suchlike.cli import main
from suchlike.cli.app import app
from suchlike.web.server import Server

CALLS = [
    "index PHOTOS",
    "find RED --top 3",
    "find RED --top 3 --concept red",
    "folders",
    "concepts",
    "concepts show red",
    "classify PHOTOS",
    "tag",
    "tag --xmp --dry-run",
    "status",
    "settings",
    "duplicates",
    "groups",
    "score PHOTOS",
    "audit PHOTOS",
    "check",
]


def surface():
    with tempfile.TemporaryDirectory() as folder:
        facts = [*_python(), *_commands(app, "suchlike"), *_json(Path(folder))]
        return {*facts, *_routes(Path(folder))}


def _python():
    seen = set()
    for name in suchlike.__all__:
        yield f"python {name}"
        yield from _members(getattr(suchlike, name), seen)


def _members(kind, seen):
    """A class's own public members, and those of the package's classes that it hands out."""
    if kind in seen or not getattr(kind, "__module__", "").startswith("suchlike."):
        return
    seen.add(kind)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("suchlike.")]
    yield from (f"python {kind.__name__} is a {base.__name__}" for base in kind.__mro__)
    if dataclasses.is_dataclass(kind):
        ours.append(kind)
    for base in ours:
        for name in [*vars(base), *inspect.get_annotations(base)]:
            if name.startswith("_") and name not in ("__init__", "__new__"):
                continue
            if not name.startswith("_"):
                yield f"python {kind.__name__}.{name}"
            member = getattr(kind, name, None)
            hints = [inspect.get_annotations(base).get(name)]
            if inspect.isroutine(member) and not inspect.isbuiltin(member):
                yield from _parameters(f"python {kind.__name__}.{name}", member)
                hints.append(inspect.signature(member).return_annotation)
            while hints:
                hint = hints.pop()
                hints += typing.get_args(hint)
                if inspect.isclass(returned := typing.get_origin(hint) or hint):
                    yield from _members(returned, seen)


def _parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name.startswith("_"):
            continue
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name} takes {parameter.kind.description} arguments"
            continue
        yield f"{name} takes {parameter.name}"
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} in place {place}"
        if parameter.default is parameter.empty:
            yield f"{name} needs {parameter.name}"
        elif not callable(parameter.default):
            yield f"{name} has {parameter.name}={parameter.default!r}"


def _commands(command, name):
    yield f"command {name}"
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield f"command {name} {flag}{'' if parameter.is_flag else ' VALUE'}"
                for choice in getattr(parameter.type, "choices", ()):
                    yield f"command {name} {flag} {choice}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from _commands(command.get_command(context, child), f"{name} {child}")


def _json(folder):
    photos = write_photos(folder / "photos", 4)
    (folder / "photos" / "broken.jpg").write_bytes(b"not a photo")
    shutil.copy(photos["green"][0], photos["pink"][0].with_name("copy.jpg"))
    words = {"PHOTOS": str(folder / "photos"), "RED": str(photos["red"][0])}
    with suchlike.Library(folder / "library", encoder="hog") as library:
        library.teach("red", photos["red"][:3], negatives=photos["blue"][:1])
    for call in CALLS:
        arguments = [words.get(word, word) for word in call.split()]
        out = io.TextIOWrapper(io.BytesIO())
        with contextlib.redirect_stdout(out):
            assert main([*arguments, "--json", "--library", str(folder / "library")]) == 0, call
        for line in out.buffer.getvalue().splitlines():
            yield from _keys(f"json {call}:", json.loads(line))


def _keys(name, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(name, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{name} {key}"
            yield from _keys(f"{name} {key}", item)


def _routes(folder):
    with suchlike.Library(folder / "library") as library, Server(library) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            address, token = server.access.origin, server.access.token
            description = httpx.get(
                f"{address}/api/v1/openapi.json",
                headers={"Authorization": f"Bearer {token}"},
                trust_env=False,
                timeout=90,
            ).json()
        finally:
            server.stop()
            thread.join()
    schemas = description["components"]["schemas"]
    for path, methods in description["paths"].items():
        for method, route in methods.items():
            name = f"route {method.upper()} {path}"
            yield name
            for parameter in route.get("parameters", ()):
                yield f"{name} takes {parameter['name']}"
                if parameter.get("required"):
                    yield f"{name} needs {parameter['name']}"
            yield from _fields(f"{name} takes", route.get("requestBody"), schemas)
            for status, reply in route["responses"].items():
                yield f"{name} gives {status}"
                yield from _fields(f"{name} gives {status}", reply, schemas)


def _fields(name, schema, schemas):
    """The keys of a JSON schema at every depth, whatever its classes are called."""
    if isinstance(schema, list):
        for item in schema:
            yield from _fields(name, item, schemas)
    elif isinstance(schema, dict):
        if "$ref" in schema:
            schema = schemas[schema["$ref"].rpartition("/")[2]]
        for key, item in schema.get("properties", {}).items():
            yield f"{name} {key}"
            yield from _fields(f"{name} {key}", item, schemas)
        yield from _fields(name, [v for k, v in schema.items() if k != "properties"], schemas)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(f"{fact}\n" for fact in sorted(surface())), "utf-8")
