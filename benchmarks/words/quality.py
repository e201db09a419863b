"""How well search by words finds, stops, learns and saves reading, through `Library`.

    python benchmarks/words/quality.py DATA WORK [--only PART]...

The first run reads about 3,000 photos with SigLIP2, and keeps what it read in the folder WORK.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from bench import Everyday, fresh_copy, map_without_everyday, read, remembering, unread, using_map

from suchlike import Library
from suchlike.encoders import catalogue
from suchlike.encoders.catalogue import ENTRIES, WORDS
from suchlike.encoders.devices import Device
from suchlike.encoders.models import siglip2_text
from suchlike.encoders.onnx.precision import cosines
from suchlike.encoders.onnx.weights import find_weights, read_tensors
from suchlike.learn.copies import unit
from suchlike.photos.decoding.pool import DecoderPool

# Things that a model picked as unlikely in everyday/. Nobody has checked that none is there.
ABSENT = """giraffe, zebra, elephant, panda, submarine, volcano, astronaut, microscope, jellyfish,
pyramid, kangaroo, x-ray, sushi, chess board, hot air balloon, crocodile, saxophone, igloo, dinosaur
skeleton, northern lights, octopus, pineapple, windmill, roller coaster, gorilla, snake, waterfall,
fireworks, sewing machine, lobster, camel, scuba diver, a man juggling torches at night, a red
tractor in the snow, a chef flipping pancakes, two girls playing violins on a stage, asdfgh,
invoice, bowling alley, snowman, tiger, polar bear, coral reef, circuit board, ferris wheel,
rhinoceros, hamburger, spider web, harp, ballet dancer"""
LANGUAGES = {
    "English": ("dog", "cat", "bicycle", "horse"),
    "German": ("Hund", "Katze", "Fahrrad", "Pferd"),
    "Spanish": ("perro", "gato", "bicicleta", "caballo"),
    "French": ("chien", "chat", "vélo", "cheval"),
    "Japanese": ("犬", "猫", "自転車", "馬"),
    "Russian": ("собака", "кошка", "велосипед", "лошадь"),
}
PHRASES = {
    "dog on a sofa": ("dog", "sofa"),
    "cat on a chair": ("cat", "chair"),
    "person riding a horse": ("person", "horse"),
    "person riding a bicycle": ("person", "bicycle"),
    "a person with a dog": ("person", "dog"),
    "people on a boat": ("person", "boat"),
    "bottles on a dining table": ("bottle", "dining table"),
    "a bus and a car": ("bus", "car"),
}


def show(label, rows, more=""):
    precision, f1 = np.mean(rows, 0)
    print(f"{label:<50}mAP {precision:5.1f}   F1 {f1:5.1f}   {more}", flush=True)


def names(data, work, everyday):
    absent = [" ".join(text.split()) for text in ABSENT.split(",")]
    for name, paths in (("chosen", everyday.chosen), ("others", everyday.others)):
        with Library(read(work, name, paths)) as library:
            rows = [everyday.measured(k, library.find(text=k, all=True)) for k in everyday.kinds]
            kept = [100 * len(library.find(text=text)) / len(paths) for text in absent]
            more = f"absent things keep {np.mean(kept):.2f}%, at most {max(kept):.2f}%"
            show(f"names, {len(paths):,} {name} photos", rows, more)
            if name == "chosen":
                found = {text: library.find(text=text, all=True) for text in PHRASES}
                rows = [everyday.measured(PHRASES[text], found[text]) for text in PHRASES]
                show("  phrases, where a photo of both things is right", rows)
            for language, texts in LANGUAGES.items() if name == "others" else ():
                pairs = zip(LANGUAGES["English"], texts, strict=True)
                rows = [everyday.measured(k, library.find(text=t, all=True)) for k, t in pairs]
                show(f"  four kinds in {language}", rows)


def examples(data, work, everyday):
    both, alone = read(work, "chosen", everyday.chosen), unread(work, "chosen", everyday.chosen)
    for count in (1, 5):
        random = np.random.default_rng(count)
        draws = [(kind, everyday.examples(kind, count, random)) for kind in everyday.kinds]
        for label, path, with_text in (
            ("in DINOv2 alone", alone, False),
            ("in both spaces", both, False),
            ("with the name", both, True),
        ):
            with Library(path) as library:
                rows = [
                    everyday.measured(
                        k, library.find(given, text=k if with_text else None, all=True)
                    )
                    for k, given in draws
                ]
            show(f"{count} examples, {label}", rows)


def answers(data, work, everyday):
    before, after = [], []
    with Library(read(work, "others", everyday.others)) as library:
        for kind in everyday.kinds:
            yes, no = [], []
            for number in range(5):
                results = library.find(yes, text=kind, negatives=no, all=True, questions=5)
                if not number:
                    before.append(everyday.measured(kind, results))
                for match in results.questions:
                    (yes if match.path.name in everyday.truth[kind] else no).append(match.path)
            after.append(everyday.measured(kind, results))
    lowered = np.count_nonzero(np.array(after)[:, 1] < np.array(before)[:, 1])
    show("names, other photos", before)
    show("  after 20 answers", after, f"F1 fell for {lowered} of {len(after)} kinds")


def first_answer(data, work, everyday):
    first_answers("a map of other photos", map_without_everyday(work, data), work, everyday)


def without_a_map(data, work, everyday):
    first_answers("no map", None, work, everyday)


def first_answers(label, map_file, work, everyday):
    kinds, base = everyday.rare_kinds(), unread(work, "chosen", everyday.chosen)
    with Library(read(work, "chosen", everyday.chosen)) as library:
        full = [everyday.measured(kind, library.find(text=kind, all=True)) for kind in kinds]
    show(f"{len(kinds)} kinds in under 5% of the photos, all read", full)
    rows, counts = [], []
    for kind in kinds:
        with using_map(map_file), Library(fresh_copy(base)) as library:
            results = library.find(text=kind, all=True)
        rows.append(everyday.measured(kind, results))
        counts.append(100 * results.read / results.searched)
    least = min(100 * ours[0] / its[0] for ours, its in zip(rows, full, strict=True))
    more = f"read {np.mean(counts):.1f}%, at most {max(counts):.1f}%"
    show(f"  first answer, with {label}", rows, f"{more}; each has {least:.0f}% of its AP or more")


def captions(data):
    """The photos, two of each one's five sentences, and the photo of each sentence."""
    paths = sorted((data / "captions/images").iterdir())
    with (data / "captions/captions.csv").open() as file:
        rows = list(csv.DictReader(file))
    texts, images = zip(*((r["caption"], r["image"]) for r in rows[0::5] + rows[2::5]), strict=True)
    return paths, texts, images


def sentences(data, work, everyday):
    paths, texts, images = captions(data)
    with Library(read(work, "captions", paths)) as library:
        ours = [library.find(text=text, top=1)[0] for text in texts]
    right = [match for match, image in zip(ours, images, strict=True) if match.path.name == image]
    matching = 100 * np.mean([match.match for match in right])
    print(
        f"sentences: first {100 * len(right) / len(texts):.1f}%, of which {matching:.0f}% match",
        flush=True,
    )


def float32(data, work, everyday):
    paths, texts, images = captions(data)
    entry, pictures = ENTRIES[WORDS], []
    with DecoderPool(1) as decoders:
        for path in paths:
            with decoders.open(path) as photo:
                pictures.append(photo.pixels(entry.info.sizing))
    if not (file := work / "float32.npz").exists():
        exact_pictures = in_float32(entry.network, lambda model: model.encode(pictures))
        exact_texts = in_float32(siglip2_text.NETWORK, lambda model: model.encode_text(texts))
        np.savez(file, pictures=exact_pictures, texts=exact_texts)
    exact = np.load(file)
    best = (exact["texts"] @ unit(exact["pictures"]).T).argmax(1)
    first = np.mean([paths[row].name == image for row, image in zip(best, images, strict=True)])
    print(f"  the float32 model alone: first {100 * first:.1f}%")
    for name, vectors in (
        ("pictures", catalogue.load_encoder(WORDS).encode(pictures)),
        ("texts", catalogue.load_text_encoder().encode_text(texts)),
    ):
        found = cosines(vectors, exact[name])
        print(
            f"  {name} against float32: mean cosine {found.mean():.4f}, "
            f"1st percentile {np.percentile(found, 1):.4f}, least {found.min():.4f}"
        )


def in_float32(network, use):
    entry = ENTRIES[WORDS]
    weights = find_weights(entry.weights, None)
    with tempfile.TemporaryDirectory() as name:
        if network.write_common:
            network.write_common(Path(name), weights)
        network.write(Path(name), entry.info, read_tensors(weights), "float32")
        return use(network.open(Path(name), entry.info, Device()))


def main():
    every = names, examples, answers, first_answer, without_a_map, sentences, float32
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    arguments = parser.parse_args()
    everyday = Everyday(arguments.data)
    with remembering(arguments.work):
        for name in arguments.only or parts:
            parts[name](arguments.data, arguments.work.absolute(), everyday)


if __name__ == "__main__":
    main()
