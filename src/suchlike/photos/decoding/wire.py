"""Messages between a decoder process and its parent: some JSON fields, and some bytes."""

import json
import struct
from typing import IO, Any, NamedTuple

_LENGTHS = struct.Struct("<II")


class Message(NamedTuple):
    fields: dict[str, Any]
    payload: bytearray


def send(pipe: IO[bytes], fields: dict[str, Any], payload: bytes = b"") -> None:
    """Write one message to an unbuffered pipe."""
    text = json.dumps(fields).encode()
    rest = memoryview(_LENGTHS.pack(len(text), len(payload)) + text + payload)
    while rest:
        rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> Message:
    """Read one message from an unbuffered pipe. EOFError if the other side has gone."""
    text_length, payload_length = _LENGTHS.unpack(_read(pipe, _LENGTHS.size))
    return Message(json.loads(_read(pipe, text_length)), _read(pipe, payload_length))


def _read(pipe: IO[bytes], length: int) -> bytearray:
    data = bytearray(length)
    rest = memoryview(data)
    while rest:
        count = pipe.readinto(rest)  # type: ignore[attr-defined]
        if not count:
            raise EOFError
        rest = rest[count:]
    return data
