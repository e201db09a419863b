"""Show it a few photos and it finds the rest.

What this module exports is the public API. Every other module is private.
"""

import importlib as _importlib
import os as _os
import typing as _typing

# Both libraries read these when they are imported. Child processes inherit them.
_os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
_os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"

# Imported on first use: a decoder process or a quick command must not wait for scikit-learn.
_MODULES = {
    "Background": "learn.background",
    "Box": "photos.geometry",
    "Classification": "library.records",
    "Concept": "library.records",
    "Encoder": "encoders.protocol",
    "Example": "library.records",
    "GlimpseClassifier": "glimpse.classifier",
    "IndexReport": "library.records",
    "InputError": "errors",
    "Library": "library.library",
    "Match": "library.records",
    "PatchEncoder": "encoders.protocol",
    "PositiveOnlyClassifier": "learn.classifier",
    "Progress": "progress",
    "Results": "library.search.results",
    "Sizing": "photos.geometry",
    "SuchlikeError": "errors",
    "Tagged": "library.records",
}

__all__ = [
    "Background",
    "Box",
    "Classification",
    "Concept",
    "Encoder",
    "Example",
    "GlimpseClassifier",
    "IndexReport",
    "InputError",
    "Library",
    "Match",
    "PatchEncoder",
    "PositiveOnlyClassifier",
    "Progress",
    "Results",
    "Sizing",
    "SuchlikeError",
    "Tagged",
]

if _typing.TYPE_CHECKING:
    from suchlike.encoders.protocol import Encoder, PatchEncoder
    from suchlike.errors import InputError, SuchlikeError
    from suchlike.glimpse.classifier import GlimpseClassifier
    from suchlike.learn.background import Background
    from suchlike.learn.classifier import PositiveOnlyClassifier
    from suchlike.library.library import Library
    from suchlike.library.records import (
        Classification,
        Concept,
        Example,
        IndexReport,
        Match,
        Tagged,
    )
    from suchlike.library.search.results import Results
    from suchlike.photos.geometry import Box, Sizing
    from suchlike.progress import Progress
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'suchlike' has no attribute {name!r}")
        return getattr(_importlib.import_module(f"suchlike.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
