"""Moving a library to another encoder or normalisation. It is usable as it was until the end."""

import logging
import shutil
import sqlite3
from dataclasses import replace

from suchlike.encoders.catalogue import EncoderInfo
from suchlike.encoders.spaces import SKETCHES, spaces_of
from suchlike.errors import InputError
from suchlike.library.concepts import teaching
from suchlike.library.concepts.none_pictures import load_none
from suchlike.library.engine import Engine
from suchlike.library.examples.stored import described_again
from suchlike.library.indexing.filling import fill
from suchlike.library.indexing.run import index_unlocked, out_of_reach
from suchlike.progress import OnProgress
from suchlike.store.tables import pictures, spaces
from suchlike.store.tables.concepts import StoredConcept


def encoded_again(engine: Engine, info: EncoderInfo, concept: StoredConcept) -> StoredConcept:
    """The concept with its examples' vectors made by `info`, from the pixels that it keeps."""
    for sample in concept.samples:
        if sample.excerpt is None:
            raise InputError(
                f"The concept '{concept.name}' came without the picture of {sample.path.name}, so "
                "it cannot move to another encoder. Remove that example or the concept first."
            )
    pairs = zip(concept.samples, described_again(engine, info, concept.samples), strict=True)
    samples = tuple(replace(sample, **made._asdict()) for sample, made in pairs)
    zoom = concept.zoom if info.patch_size else None
    if zoom != concept.zoom:
        message = "'%s' no longer zooms, since the encoder %s has no patch tokens."
        logging.getLogger("suchlike").warning(message, concept.name, info.name)
    return replace(concept, samples=samples, zoom=zoom, zoom_detector=None)


def move(engine: Engine, info: EncoderInfo, normalisation: str, progress: OnProgress) -> None:
    database = engine.database
    with database.lock("indexing"), database.lock(teaching.LOCK):
        other_kind = info.kind != engine.info.kind
        if not other_kind and normalisation == engine.normalisation:
            with database.write():
                engine.bind(engine.info)
            return
        taught = teaching.load_concepts(engine, (), pixels=True)
        none, unread = load_none(engine, pixels=True), 0
        if other_kind:
            _check_reach(engine)
            none, *taught = (encoded_again(engine, info, one) for one in (none, *taught))
            if unread := _encode_photos(engine, info, progress):
                _check_reach(engine)  # A drive may have gone meanwhile.
        try:
            with database.write() as connection:
                engine.forget_choice()
                if other_kind:
                    _adopt(connection, info)
                engine.forget_matrix()
                shutil.rmtree(engine.cache / "matrix", ignore_errors=True)
                engine.record(info, normalisation)
                taught = [teaching.fit(engine, info, concept, none) for concept in taught]
                teaching.save(engine, info, [none, *taught])
        finally:
            engine.forget_matrix()  # It has seen a transaction that may not have been committed.
        if unread:
            index_unlocked(engine, (), None, None, progress)


def _check_reach(engine: Engine) -> None:
    if places := out_of_reach(engine):
        raise InputError(
            f"The photos in {places[0]} must be encoded again, and cannot be reached now. "
            "Connect that drive, or forget it with `suchlike folders remove`."
        )


def _encode_photos(engine: Engine, info: EncoderInfo, progress: OnProgress) -> int:
    """Fill the new spaces beside the old, where a later try finds them. Returns how many failed."""
    filled, failed = fill(engine, spaces_of(info), progress=progress, stage="Encoding again")
    if failed > max(filled, 10):
        raise InputError(
            f"{failed} photos could not be read or encoded, so the library keeps its encoder. "
            "Check that its drives are connected, run `suchlike index`, and try again."
        )
    return failed


def _adopt(connection: sqlite3.Connection, info: EncoderInfo) -> None:
    """Drop the old spaces. A content without a vector of the new kind is left to be indexed."""
    pictures.read_again(connection, spaces.lacking(connection, info.kind, unused=True))
    spaces.drop_others(connection, [space.kind for space in (*spaces_of(info), SKETCHES)])
