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
            from PIL.PngImagePlugin import PngImageFile

            return PillowReader(file, PngImageFile)
        case "HEIC":
            from pillow_heif import HeifImageFile

            return PillowReader(file, HeifImageFile)
        case "AVIF":
            from PIL.AvifImagePlugin import AvifImageFile

            return PillowReader(file, AvifImageFile)
        case "TIFF" | "RAW":
            from suchlike.photos.readers.tiff import TiffReader

            return TiffReader(file)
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
