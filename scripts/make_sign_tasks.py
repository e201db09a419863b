"""Lay out road photos as binary tasks for `suchlike evaluate glimpse`, with symbolic links.

    python scripts/make_sign_tasks.py DATA/signs sign-tasks

The folder has `images/` and `boxes.csv`, with the columns `image` and `kind`. Each task asks
whether a photo has a sign of one kind. The boxes themselves are not used.
"""

import argparse
import csv
from pathlib import Path

KINDS = ("prohibitory", "danger", "mandatory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("signs", type=Path, help="the folder with images/ and boxes.csv")
    parser.add_argument("out", type=Path, help="a new folder for the tasks")
    arguments = parser.parse_args()
    try:
        with (arguments.signs / "boxes.csv").open(newline="") as file:
            present = {(row["image"], row["kind"]) for row in csv.DictReader(file)}
        images = sorted((arguments.signs / "images").resolve().iterdir())
        arguments.out.mkdir(parents=True)
        for kind in KINDS:
            for image in images:
                label = "present" if (image.name, kind) in present else "absent"
                folder = arguments.out / kind / label
                folder.mkdir(parents=True, exist_ok=True)
                (folder / image.name).symlink_to(image)
    except OSError as error:
        parser.exit(1, f"{error.filename}: {error.strerror}\n")
    print(f"Linked {len(images)} photos into {len(KINDS)} tasks under {arguments.out}.")


if __name__ == "__main__":
    main()
