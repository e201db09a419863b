"""The boxes of which JPEG XL and JPEG 2000 files are made."""

from collections.abc import Iterator


def boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The name and content of each box. The last may be cut short."""
    while len(data) >= 8:
        length, start = int.from_bytes(data[:4]), 8
        if length == 1:
            length, start = int.from_bytes(data[8:16]), 16
        if length < start:  # It runs to the end.
            length = len(data)
        yield bytes(data[4:8]), data[start:length]
        data = data[length:]
