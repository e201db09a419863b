"""Show it a few photos and it finds the rest."""

import os

# Both libraries read these when they are imported. Child processes inherit them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
