"""The public sets that the scorer is trained on. None of their pictures is part of the project.

`things`, `objects` and `places` are among the test images. Each other set is a folder of that name,
with a subfolder of pictures for each class, shrunk to 256 pixels, and at most 3,000 in all.
`sources.csv` says where GitHub has copies of most. A set that is not at hand is left out.
"""

from typing import NamedTuple

from sets import TRAINED_KINDS


class About(NamedTuple):
    credit: str
    weight: float  # How often a simulated library is drawn from it.
    layout: str = "classes"  # Or "instances" of particular things, or "several" things a photo.
    subject: str = ""  # Sets with the same subject may show each other's things.
    words: bool = False  # Its classes have names that can be searched for.
    crops: int = 0  # One photo in so many is also cut to a box, as an example.
    planted: float = 0.0  # How often a few of its photos are put among everyday ones.
    kinds: tuple[str, ...] = ()

    def overlaps(self, other: "About") -> bool:
        return self is other or (bool(self.subject) and self.subject == other.subject)


_CONCRETE = """bear plane jet birds boats cars house polar bridge ruins horses cat tiger train
statue temple fox swimmers sunset pool foals coral flowers snow street beach nest tracks"""

SETS = {
    "things": About("COCO: Lin et al.", 52, "several", "life", words=True),
    "everyday": About(
        "PASCAL VOC 2007: Everingham et al.", 27, "several", "life", True, kinds=TRAINED_KINDS
    ),
    "objects": About(
        "Caltech-101: Fei-Fei, Fergus, Perona", 6, subject="life", words=True, planted=0.2
    ),
    "caltech101": About("Caltech-101, its larger classes", 5, subject="life"),
    "places": About("MiniPlaces: Zhou et al.", 12, subject="life"),
    "corel5k": About(
        "Corel5k: Duygulu et al.", 2, "several", "life", kinds=tuple(_CONCRETE.split())
    ),
    "tiny_imagenet": About("Tiny ImageNet: Stanford CS231n", 2, subject="life"),
    "tiny_imagenet_large": About("The same, 80 to a class", 4, subject="life"),
    "cifar100": About("CIFAR-100: Krizhevsky", 3, subject="life"),
    "sports": About("Sports, from two public sets", 1.5, subject="life"),
    "weather": About("Multi-class weather: Ajayi", 1.5, subject="life"),
    "cars": About("Stanford Cars: Krause, Stark, Deng, Fei-Fei", 1, subject="life", planted=0.3),
    "food101": About("Food-101: Bossard, Guillaumin, Van Gool", 1, subject="life"),
    "food101_large": About("The same, 80 to a class", 4, subject="life"),
    "freiburg_groceries": About("Freiburg Groceries: Jund, Abdo, Eitel, Burgard", 1.5),
    "clothing": About("Clothing dataset: Grigorev", 2),
    "flickr_logos": About("Flickr Logos 27: Kalantidis et al.", 1),
    "trashnet": About("TrashNet: Thung, Yang", 1.5),
    "traffic_signs": About("GTSRB: Stallkamp et al.", 1.5),
    "rsscn7": About("RSSCN7: Zou, Ni, Zhang, Wang", 4, subject="aerial"),
    "eurosat": About("EuroSAT: Helber, Bischke, Dengel, Borth", 2, subject="aerial"),
    "dtd": About("Describable Textures: Cimpoi et al.", 2.5),
    "neu_det": About("NEU surface defects: Song, Yan", 2, subject="surfaces"),
    "magnetic_tile": About("Magnetic tile defects: Huang, Qiu, Yuan", 0.3, subject="surfaces"),
    "elpv": About("ELPV solar cells: Buerhop-Lutz, Deitsch et al.", 0.3, subject="surfaces"),
    "brain_mri": About("Brain tumour MRI: Bhuvaji et al.; Nickparvar", 0.5),
    "white_blood_cells": About("White blood cells: Zheng, Wang, Wang, Liu", 0.5),
    "omniglot": About("Omniglot: Lake, Salakhutdinov, Tenenbaum", 2),
    "pacs_art_painting": About("PACS: Li, Yang, Song, Hospedales", 1, subject="life"),
    "pacs_cartoon": About("PACS", 1, subject="life"),
    "pacs_sketch": About("PACS", 1.5, subject="life"),
    "pokemon": About("Cartoon figures: Rosebrock", 1, planted=0.4),
    "eth80": About("ETH-80: Leibe, Schiele", 1, "instances", "turntable", planted=0.5),
    "coil100": About("COIL-100: Nene, Nayar, Murase", 1, "instances", "turntable", planted=0.5),
    "cows": About("OpenCows2020: Andrew et al.", 0.6, "instances"),
    "myvlm": About("MyVLM: Alaluf et al.", 13, "instances", planted=0.85),
    "individual_dogs": About("Individual dogs", 2, "instances", "dogs", planted=0.6),
    "multipose_dogs": About("Dogs in several poses", 2.5, "instances", "dogs", planted=0.8),
    "oxford_pets": About("Oxford-IIIT Pet: Parkhi et al.", 2.5, subject="dogs", planted=0.3),
    "cub_birds": About("CUB-200-2011: Wah, Branson, Welinder, Perona, Belongie", 2, subject="life"),
    "butterflies": About("Butterfly species, on Kaggle", 1, planted=0.3),
    "butterflies_large": About("The same, 75 to a class", 2),
    "indian_monuments": About("Indian monuments", 4, "instances", "buildings", crops=5),
    "architectural_elements": About("Elements of historic buildings", 2, subject="life"),
    "vietnam_landmarks": About("Vietnamese landmarks", 0.7, "instances", "buildings", crops=3),
    "historic_buildings": About("Historical buildings", 0.4, "instances", "buildings", crops=3),
}
# A few classes of 400 photos each. Such a class has clusters of its own, as blends do not.
SETS |= {
    f"{name}_huge": SETS[name]._replace(weight=4)
    for name in ("food101", "cifar100", "tiny_imagenet", "sports", "eurosat", "pacs_sketch")
}
