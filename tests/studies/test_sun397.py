import pytest
from fakes import picture

from suchlike.errors import InputError
from suchlike.studies.decorrelation.sun397 import read_partitions

CLASSES = {"red": "a/abbey", "green": "c/church/indoor", "blue": "c/church/outdoor"}


def listing(numbers):
    return "".join(f"/{place}/sun_{n}.jpg\n" for place in CLASSES.values() for n in numbers)


@pytest.fixture
def sun(tmp_path):
    """A miniature, laid out as the two official archives unpack."""
    folder = tmp_path / "data" / "SUN397"
    for colour, place in CLASSES.items():
        (folder / place).mkdir(parents=True)
        for number in range(7):
            picture(colour, number).save(folder / place / f"sun_{number}.jpg")
    (folder / "ClassName.txt").write_text("".join(f"/{place}\n" for place in CLASSES.values()))
    partitions = folder.parent / "Partitions"
    partitions.mkdir()
    for number, (train, test) in enumerate([([2, 0, 1], [3, 4]), ([5, 4, 3], [0, 1])], 1):
        (partitions / f"Training_0{number}.txt").write_text(listing(train))
        (partitions / f"Testing_0{number}.txt").write_text(listing(test))
    return folder, partitions


def as_read(sun, count=10, per_class=None):
    dataset, splits = read_partitions(*sun, count, per_class)
    names = [
        f"{dataset.classes[k]} {path.stem}"
        for k, path in zip(dataset.labels, dataset.paths, strict=True)
    ]
    return [[[names[row] for row in rows] for rows in split] for split in splits]


def test_partitions_keep_their_order_and_nested_classes(sun):
    first, second = as_read(sun)
    assert first[0][:4] == ["abbey sun_2", "abbey sun_0", "abbey sun_1", "church/indoor sun_2"]
    assert second[1][-2:] == ["church/outdoor sun_0", "church/outdoor sun_1"]
    [(train, test)] = as_read(sun, count=1, per_class=1)
    assert train == ["abbey sun_2", "church/indoor sun_2", "church/outdoor sun_2"]
    assert test[0] == "abbey sun_3"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: ("# made by hand\n\n" + text.replace("\n", " \t\n\n")).encode(),
        lambda text: text.replace("/", "\\").rstrip().encode(),
        lambda text: "".join(f'"{line[1:]}",\n' for line in text.splitlines()).encode(),
    ],
)
def test_a_list_saved_another_way_reads_the_same(sun, save):
    before, path = as_read(sun), sun[1] / "Training_01.txt"
    path.write_bytes(save(path.read_text()))
    assert as_read(sun) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Training_02.txt has no Testing_02.txt beside it"),
        (b"", "lists no photos"),
        (b"\0\1\2", "not a text file"),
        (b"/a/abbey/sun_0.jpg\nphotos\n", "line 2: 'photos' is not a photo's path"),
        (b"/a/../../x.jpg\n", "not a photo's path"),
        (b"/a/abbey/sun_5.jpg\n", "/a/abbey/sun_5.jpg is in both"),
    ],
)
def test_a_bad_list_is_named(sun, content, message):
    path = sun[1] / "Testing_02.txt"
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        as_read(sun)


@pytest.mark.parametrize("above", [False, True])
def test_the_official_layout_is_found_and_studied(sun, evaluate, table, above):
    (sun[0] / "a/abbey/sun_4.jpg").unlink()
    status, shown, errors = evaluate("accuracy", sun[0].parent if above else sun[0])
    assert status == 0
    assert "3 classes, 2 splits" in shown
    assert f"Skipped {sun[0] / 'a/abbey/sun_4.jpg'}" in errors
    ours = [row for row in table("accuracy.csv") if row["method"] == "suchlike"]
    assert [row["examples"] for row in ours] == ["1", "2"]
    assert float(ours[-1]["accuracy"]) > 90


def test_sun_is_not_mistaken_for_folders_of_letters(sun, evaluate, tmp_path):
    elsewhere = sun[1].rename(tmp_path / "elsewhere")
    status, _, errors = evaluate("auc", sun[0])
    assert status == 1
    assert "--partitions" in errors
    (elsewhere / "Testing_01.txt").write_text("/a/abbey/sun_3.jpg\n")
    status, _, errors = evaluate("auc", sun[0], "--partitions", elsewhere)
    assert status == 1
    assert "no readable testing photo of the class church/indoor" in errors
    status, _, errors = evaluate("auc", sun[0] / "c", "--partitions", elsewhere)
    assert "are not in" in errors
