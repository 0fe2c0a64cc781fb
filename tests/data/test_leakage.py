import hashlib
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from labels_matter.images.decoding import decode_image, fit_image
from labels_matter.images.leakage.crops import recropped
from labels_matter.images.leakage.search import find_leaks
from labels_matter.images.leakage.thumbnails import Thumbnails
from labels_matter.images.leakage.whole import near_duplicates
from labels_matter.images.selection import Selection
from labels_matter.images.sources.source import list_entries
from labels_matter.io.tables import read_table
from tests.archives import encoded, pictures, write_folder


def leaks(train, test, output):
    seen = (Selection(train, part, validation_share=0.1) for part in ("train", "validation"))
    find_leaks(*seen, Selection(test), output)
    return read_table(output)


def test_the_duplicates_in_tiny_imagenet(shared_data, tmp_path, plan, store_path):
    path = shared_data / "tiny-imagenet-200.zip"
    sources = [plan("tiny_imagenet", path, part=part) for part in ("train", "val")]
    table = leaks(*(store_path(source, 64, 1) for source in sources), tmp_path / "leakage.csv")
    by_content = defaultdict(set)
    for source in sources:
        for picture in list_entries(source):
            by_content[hashlib.md5(picture.read()).digest()].add(picture.image)
    identical = [images for images in by_content.values() if len(images) > 1]
    found = [set(pair) for pair in zip(table.image, table.duplicate_of, strict=True)]
    assert len(identical) == 7
    assert all(pair in found for pair in identical)
    assert len(found) == 10  # Three more pairs are one scene, reframed or rescaled.
    (test,) = table[table.set == "test"].itertuples()
    assert test.image.endswith("val_5035.JPEG")
    assert test.duplicate_of.endswith("n07753592_446.JPEG")


def test_resized_and_recompressed_photographs(shared_data):
    files = sorted((shared_data / "open-things").glob("*/*.jpg"))
    originals = [decode_image(file.read_bytes()) for file in files]
    among = Thumbnails(fit_image(picture, 56) for picture in originals)
    for side, quality in [(48, 75), (96, 20), (200, 60)]:
        copies = (encoded(p.resize((side, side)), "JPEG", quality=quality) for p in originals)
        found = near_duplicates(Thumbnails(fit_image(copy, 56) for copy in copies), among)
        assert list(found) == [(n, n) for n in range(len(files))]


def watermarked(picture):
    picture = picture.copy()
    ImageDraw.Draw(picture).text((picture.width - 56, picture.height - 14), "(c) photo", "white")
    return picture


RETOUCHES = {
    "watermark": watermarked,
    "greyscale": lambda p: p.convert("L"),
    "brighter": lambda p: ImageEnhance.Brightness(p).enhance(1.25),
    "contrast": lambda p: ImageEnhance.Contrast(p).enhance(1.3),
    "squashed": lambda p: p.resize(p.size, box=(0, 2, p.width, p.height - 2)),
    "coarsely resized": lambda p: p.resize((72, 72), Image.Resampling.NEAREST),
}


@pytest.mark.parametrize("retouch", RETOUCHES)
def test_retouched_photographs(retouch, shared_data):
    files = sorted((shared_data / "open-things").glob("*/*.jpg"))[100:]
    originals = [decode_image(file.read_bytes()) for file in files]
    copies = (encoded(RETOUCHES[retouch](p), "JPEG", quality=90) for p in originals)
    tested, among = (Thumbnails(fit_image(p, 56) for p in part) for part in (copies, originals))
    found = list(near_duplicates(tested, among))
    assert all(row == copy for row, copy in found)
    assert len(found) >= 0.92 * len(files)


@pytest.mark.parametrize("retouch", ["watermark", "brighter"])
def test_a_retouched_picture_is_a_whole_copy(retouch):
    seen = [decode_image(one) for one in pictures("a", 20, size=(128, 128))["a"]]
    copies = [RETOUCHES[retouch](picture) for picture in seen[:5]]
    tested, among = (Thumbnails(fit_image(p, 64) for p in part) for part in (copies, seen))
    assert list(near_duplicates(tested, among)) == [(n, n) for n in range(5)]


def test_how_far_a_crop_may_move_before_it_is_no_whole_copy(shared_data):
    files = sorted((shared_data / "open-things").glob("*/*.jpg"))
    originals = [decode_image(file.read_bytes()) for file in files]
    centred, *moved = (
        Thumbnails(fit_image(p.crop((left, 12, left + 72, 84)), 56) for p in originals)
        for left in (12, 13, 14, 16)
    )
    found = [sum(a == b for a, b in near_duplicates(crops, centred)) for crops in moved]
    assert found == pytest.approx([407, 208, 6], abs=10)


def test_only_the_planted_copy_is_listed(tmp_path, plan, store_path):
    train, test = pictures("ab", 10), pictures("ab", 5, seed=1)
    seen = store_path(plan("folder", write_folder(tmp_path / "train", train)))
    clean = store_path(plan("folder", write_folder(tmp_path / "test", test)))
    assert leaks(seen, clean, tmp_path / "leakage.csv").empty
    test["b"].append(encoded(decode_image(train["a"][3]).resize((64, 48)), "JPEG", quality=60))
    leaky = store_path(plan("folder", write_folder(tmp_path / "test", test)))
    table = leaks(seen, leaky, tmp_path / "leakage.csv")
    assert table.iloc[:, :5].to_numpy().tolist() == [["test", "b/5.jpg", "b", "a/3.jpg", "a"]]


def test_a_mirrored_crop_is_listed_with_the_distance_of_its_hash(tmp_path, plan, store_path):
    train, test = pictures("ab", 10), pictures("ab", 5, seed=1)
    crop = ImageOps.mirror(decode_image(train["b"][7]).crop((0, 6, 60, 66)))
    test["a"].append(encoded(crop, "JPEG", quality=90))
    test["b"].append(train["a"][3])
    stores = (
        store_path(plan("folder", write_folder(tmp_path / name, classes)), 64)
        for name, classes in (("train", train), ("test", test))
    )
    table = leaks(*stores, tmp_path / "leakage.csv")
    first, second = Thumbnails(fit_image(p, 64) for p in (test["a"][5], train["b"][7])).hashes
    assert table.to_numpy().tolist() == [
        ["test", "a/5.jpg", "a", "b/7.jpg", "b", str(int(first ^ second).bit_count()), "crop"],
        ["test", "b/5.jpg", "b", "a/3.jpg", "a", "0", "whole"],
    ]


def test_plain_stimuli_that_differ_only_in_colour_are_distinct():
    stimuli = [Image.new("RGB", (56, 56), colour) for colour in ("grey", "black", "grey")]
    for colour in ("red", "lime", "blue"):
        stimuli.append(Image.new("RGB", (56, 56), "white"))
        ImageDraw.Draw(stimuli[-1]).circle((28, 28), 18, colour)
    assert list(near_duplicates(Thumbnails(map(np.asarray, stimuli)))) == [(2, 0)]


BACKGROUND = decode_image(pictures("a", 1, size=(128, 128))["a"][0])


def shape_on_white(number, background=None, sizes=(12, 38), opacity=255):
    """A polygon. No two numbers below 343 give the same size and place."""
    picture = background.copy() if background else Image.new("RGB", (128, 128), "white")
    x, y, size = np.unravel_index(number * 100 % 343, (7, 7, 7))
    circle = 52 + 4 * int(x), 52 + 4 * int(y), np.linspace(*sizes, 7)[size]
    colour = [(255, 0, 0), (0, 0, 255), (0, 0, 0)][number % 3]
    pen = ImageDraw.Draw(picture, "RGBA")
    pen.regular_polygon(circle, 3 + number % 4, fill=(*colour, opacity))
    return picture


def shape_on_one_background(number):
    return shape_on_white(number, BACKGROUND)


def faint_shape_on_one_background(number):
    return shape_on_white(number, BACKGROUND, sizes=(6, 18), opacity=50)


def disc_of_some_colour(number):
    picture = Image.new("RGB", (128, 128), "white")
    colour = 60 + 12 * np.array(np.unravel_index(number * 100 % 343, (7, 7, 7)))
    ImageDraw.Draw(picture).circle((64, 64), 40, tuple(colour.tolist()))
    return picture


DESIGNS = [
    shape_on_white,
    shape_on_one_background,
    faint_shape_on_one_background,
    disc_of_some_colour,
]


@pytest.mark.parametrize("draw", DESIGNS)
@pytest.mark.parametrize(("side", "seen"), [(28, 100), (64, 2), (128, 100)])
def test_stimuli_of_one_design_are_no_copies(draw, side, seen):
    stimuli = [fit_image(draw(number), side) for number in range(seen + 40)]
    tested, among = Thumbnails(stimuli[seen:]), Thumbnails(stimuli[:seen])
    assert [*near_duplicates(tested, among), *recropped(tested, among)] == []


@pytest.mark.parametrize("draw", DESIGNS[:2])
@pytest.mark.parametrize(("side", "quality"), [(64, 75), (128, 20)])
def test_a_resized_or_recompressed_stimulus_is_found_among_its_like(draw, side, quality):
    stimuli = [draw(number) for number in range(60)]
    copies = (encoded(p.resize((side, side)), "JPEG", quality=quality) for p in stimuli[:20])
    tested, among = (Thumbnails(fit_image(p, 64) for p in part) for part in (copies, stimuli))
    assert list(near_duplicates(tested, among)) == [(n, n) for n in range(20)]


def test_identical_pictures_are_found_however_many_look_alike():
    stimuli = np.full((40, 64, 64, 3), 128, np.uint8)
    stimuli[range(1, 40), 0, range(1, 40)] = 129
    among = Thumbnails([*stimuli, *[stimuli[0]] * 30])
    assert list(near_duplicates(Thumbnails(stimuli), among)) == [(n, n) for n in range(40)]
    assert list(near_duplicates(among)) == [(n, 0) for n in range(40, 70)]


@pytest.mark.parametrize("search", [near_duplicates, recropped])
def test_an_empty_set_has_no_copies(search):
    none, twice = Thumbnails([]), Thumbnails([np.asarray(BACKGROUND)] * 2)
    assert [*search(none, twice), *search(twice, none), *search(none, none)] == []
