"""Makes the map from DINOv2 to SigLIP2, and SigLIP2's background statistics, for the package.

    python scripts/make_words_map.py DATA

It encodes about 3,000 photos with both models. Labels are not used. The photos are from PASCAL VOC
2007 (Everingham, Van Gool, Williams, Winn and Zisserman), Flickr8k (Hodosh, Young and Hockenmaier),
Caltech-101 (Fei-Fei, Fergus and Perona), MiniPlaces (Zhou et al.), Oxford Buildings (Philbin et
al.) and GTSDB (Houben et al.).
"""

import argparse
from pathlib import Path

import numpy as np

from suchlike.atomic import replacing
from suchlike.encoders.catalogue import DEFAULT, FAST, WORDS, describe
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.packaged import compress, packaged_path
from suchlike.learn.words import picture_map
from suchlike.studies.vectors import VectorSource


def photos(data):
    def under(folder):
        return sorted(folder.rglob("*.jpg"))

    def of_each_class(folder, count):
        return [path for one in sorted(folder.iterdir()) for path in under(one)[:count]]

    return [
        *under(data / "everyday"),
        *under(data / "captions"),
        *of_each_class(data / "objects", 6),
        *of_each_class(data / "places", 4),
        *under(data / "landmarks")[::5],
        *under(data / "signs")[::16],
    ]


def write(whole, words):
    """The fast encoder has the same weights as the default one, and so shares its map."""
    kinds, words_kind = [describe(name).kind for name in (DEFAULT, FAST)], describe(WORDS).kind
    for path, content in (
        (picture_map.FILE, picture_map.PictureMap.fit(whole, words).packed(kinds, words_kind)),
        (packaged_path(words_kind, "l2"), compress(Background.of(words), words_kind)),
    ):
        with replacing(path) as file:
            file.write(content)
        print(f"{path.name}: {len(whole)} photos, {len(content) // 1000} kB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    paths = photos(parser.parse_args().data)
    with VectorSource() as source:
        write(*(unit(np.array(source.vectors(name, paths).values)) for name in (DEFAULT, WORDS)))


if __name__ == "__main__":
    main()
