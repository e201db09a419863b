"""Makes real decoder processes crash, hang or read slowly, on files that ask for it."""

import os

_HOOK = """
import sys

if "suchlike.photos.decoding.worker" in " ".join(sys.orig_argv):
    import builtins, io, os, signal, time
    from PIL.JpegImagePlugin import JpegImageFile

    def load(self, load=JpegImageFile.load):
        action, _, marker = self.info.get("comment", b"").decode().partition(" ")
        if marker:
            with open(marker, "a") as file:
                file.write(f"{os.getpid()}\\n")
        if action == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        if action == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if action == "hang":
            time.sleep(600)
        if action == "chatter":
            os.write(1, b"noise")
            os.write(2, b"noise")
        return load(self)

    class Slow(io.FileIO):
        def read(self, size):
            time.sleep(600 if b"stalled" in self.name else 0.25)
            return super().read(size)

    def open_slowly(file, *arguments, open=open, **options):
        slow = isinstance(file, bytes) and file.endswith((b"slow.jpg", b"stalled.jpg"))
        return Slow(file) if slow else open(file, *arguments, **options)

    JpegImageFile.load = load
    builtins.open = open_slowly
"""


def install(folder, monkeypatch):
    """From now on, a JPEG's comment "crash", "kill", "hang" or "chatter" is obeyed.

    After a space, the comment may name a file to which the decoder first adds its process id.
    """
    (folder / "hook").mkdir()
    (folder / "hook" / "sitecustomize.py").write_text(_HOOK)
    monkeypatch.setenv("PYTHONPATH", str(folder / "hook"), prepend=os.pathsep)
