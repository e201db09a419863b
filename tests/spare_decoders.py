"""Hands idle decoder processes on from pool to pool. Starting them was a third of a usual test."""

import os
import sys
import threading

from suchlike.photos.decoding import pool
from suchlike.photos.decoding.process import DecoderProcess

_MOST = 6


def _surroundings():
    """What a test may change so as to get another kind of decoder."""
    return [*sys.path], os.environ.get("PYTHONPATH"), os.environ.get("TZ")


class SpareDecoders:
    def __init__(self):
        self._spare = []
        self._lock = threading.Lock()

    def install(self, monkeypatch):
        def close(closing, close=pool.DecoderPool.close):
            with closing._changed:
                while closing._idle:
                    self._keep(closing._idle.pop())
                close(closing)

        monkeypatch.setattr(pool, "DecoderProcess", self._take)
        monkeypatch.setattr(pool.DecoderPool, "close", close)

    def _take(self):
        with self._lock:
            for process in reversed(self._spare):
                if process.surroundings == _surroundings():
                    self._spare.remove(process)
                    return process
        process = DecoderProcess()
        process.surroundings = _surroundings()
        return process

    def _keep(self, process):
        if not hasattr(process, "surroundings"):  # It is from before `install`.
            process.stop()
            return
        with self._lock:
            self._spare.append(process)
            if len(self._spare) > _MOST:
                self._spare.pop(0).stop()

    def close(self):
        while self._spare:
            self._spare.pop().stop()
