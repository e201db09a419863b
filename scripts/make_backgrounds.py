"""Makes the background statistics that ship in the package.

    python scripts/make_backgrounds.py DATA [--encoder NAME] [--sets objects scenes15:40 ...]

Each set is a folder of class folders under DATA, with an optional number of photos from each class.
Labels are not used. The package's own files are made with the defaults, from Caltech-101 (Fei-Fei,
Fergus and Perona), 15-Scenes (Oliva and Torralba; Fei-Fei and Perona; Lazebnik et al.) and
MiniPlaces (Zhou et al.).
"""

import argparse
from pathlib import Path

import numpy as np

from suchlike.atomic import replacing
from suchlike.encoders.catalogue import DEFAULT, NAMES, describe
from suchlike.learn.background import Background
from suchlike.learn.packaged import compress, packaged_path
from suchlike.store.tables.vectors import normalised
from suchlike.studies.datasets import read_class_folders
from suchlike.studies.vectors import VectorSource

SETS = {DEFAULT: ["objects", "scenes15:40", "places:25"]}
SETS_OF_OTHERS = ["objects"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", choices=NAMES, default=DEFAULT)
    parser.add_argument("--sets", nargs="+")
    arguments = parser.parse_args()

    paths = []
    for text in arguments.sets or SETS.get(arguments.encoder, SETS_OF_OTHERS):
        name, _, count = text.partition(":")
        paths += read_class_folders(arguments.data / name, int(count) if count else None).paths
    with VectorSource() as source:
        encoded = source.vectors(arguments.encoder, paths)
    vectors = np.array(encoded.values[encoded.readable])

    kind = describe(arguments.encoder).kind
    for normalisation in ("l2", "l1", "none") if arguments.encoder == DEFAULT else ("l2",):
        path = packaged_path(kind, normalisation)
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(compress(Background.of(normalised(vectors, normalisation)), kind))
        print(f"{path.name}: {len(vectors)} photos, {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
