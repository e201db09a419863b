"""Picks the reader for a format. No other Pillow plugin ever sees a file."""

from typing import IO

from suchlike.photos.readers.reader import PillowReader, Reader


def open_reader(file: IO[bytes], format: str) -> Reader:
    """Read the header of a file of a format that `sniff` names, importing only its decoder."""
    match format:
        case "JPEG":
            from suchlike.photos.readers.jpeg import JpegReader

            return JpegReader(file)
        case "PNG":
            from suchlike.photos.readers.png import PngReader

            return PngReader(file)
        case "HEIC":
            from suchlike.photos.readers.heic import HeicReader

            return HeicReader(file)
        case "AVIF":
            from suchlike.photos.readers.avif import AvifReader

            return AvifReader(file)
        case "TIFF" | "RAW":
            from suchlike.photos.readers.tiff.opening import open_tiff_or_raw

            return open_tiff_or_raw(file, named_raw=format == "RAW")
        case "JPEG XL":
            from suchlike.photos.readers.jpeg_xl import JpegXlReader

            return JpegXlReader(file)
        case "JPEG 2000":
            from suchlike.photos.readers.jpeg_2000 import Jpeg2000Reader

            return Jpeg2000Reader(file)
        case "PSD":
            from suchlike.photos.readers.psd import PsdReader

            return PsdReader(file)
        case "WebP":
            from PIL.WebPImagePlugin import WebPImageFile

            return PillowReader(file, WebPImageFile)
        case "GIF":
            from PIL.GifImagePlugin import GifImageFile

            return PillowReader(file, GifImageFile)
        case "BMP":
            from PIL.BmpImagePlugin import BmpImageFile

            return PillowReader(file, BmpImageFile)
    raise ValueError(format)
