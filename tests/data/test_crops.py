import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from labels_matter.images.decoding import decode_image, fit_image
from labels_matter.images.leakage.crops import recropped
from labels_matter.images.leakage.thumbnails import Thumbnails
from tests.archives import encoded


def crops(pictures, among):
    return list(recropped(Thumbnails(pictures), Thumbnails(among)))


def scene(seed):
    """Mottled at several scales, as a photograph is."""
    rng = np.random.default_rng(seed)
    layers = (rng.integers(0, 256, shape, np.uint8) for shape in [(5, 5, 3), (14, 14), (30, 30)])
    pixels = np.mean([Image.fromarray(n).convert("RGB").resize((128, 128)) for n in layers], axis=0)
    return Image.fromarray(pixels.astype(np.uint8))


def two_crops(photographs, side, shift=(0, 0), zoom=1, mirror=False, quality=75):
    """Copies and originals. `shift` is a share of the wider crop's side, and turns each time."""
    copies, originals = [], []
    for turn, photograph in enumerate(photographs):
        centre = complex(*shift) * 1j**turn
        halves = np.array([-0.5, 0.5])[:, None] * min(zoom, 1)
        boxes = np.array([halves + np.zeros(2), halves / zoom + [centre.real, centre.imag]])
        boxes -= boxes.min(axis=(0, 1))
        original, copy = (tuple(box.ravel()) for box in boxes / boxes.max() * photograph.width)
        originals.append(np.asarray(photograph.resize((side, side), box=original)))
        copy = photograph.resize((side * 4 // 3,) * 2, Image.Resampling.LANCZOS, copy)
        copy = ImageOps.mirror(copy) if mirror else copy
        copies.append(fit_image(encoded(copy, "JPEG", quality=quality), side))
    return copies, originals


@pytest.mark.parametrize("side", [56, 224])
@pytest.mark.parametrize(
    "change",
    [{"shift": (0.3, 0)}, {"zoom": 0.65}, {"zoom": 1.5, "shift": (0.1, 0.1), "mirror": True}],
    ids=["moved", "wider", "closer and mirrored"],
)
def test_planted_crops_are_found_and_other_scenes_are_not(side, change):
    copies, originals = two_crops(map(scene, range(12)), side, **change)
    assert crops(copies, originals[4:]) == [(n + 4, n) for n in range(8)]


def test_rows_are_counted_across_batches(monkeypatch):
    monkeypatch.setattr("labels_matter.images.leakage.crops._BATCH", 2)
    copies, originals = two_crops(map(scene, range(5)), 64, shift=(0.1, 0))
    assert crops(copies, originals) == [(n, n) for n in range(5)]


RECALL = [
    ({"shift": (0.06, 0)}, 192),
    ({"shift": (0.3, 0)}, 188),
    ({"shift": (0.25, 0.25)}, 192),
    ({"zoom": 0.6}, 186),
    ({"zoom": 1.6}, 191),
    ({"mirror": True}, 191),
    ({"shift": (0.2, 0), "zoom": 1.3, "mirror": True}, 191),
    ({"shift": (0.2, 0), "zoom": 1.3, "mirror": True, "quality": 30}, 186),
]


@pytest.mark.parametrize(("change", "expected"), RECALL)
def test_how_many_recropped_photographs_are_found(shared_data, change, expected):
    # The thresholds were chosen on the first half.
    files = sorted((shared_data / "open-things").glob("*/*.jpg"))[204:]
    found = dict(crops(*two_crops((decode_image(f.read_bytes()) for f in files), 64, **change)))
    assert list(found) == list(found.values())
    assert len(found) == pytest.approx(expected, abs=3)


def on_white(rng):
    picture = Image.new("RGB", (128, 128), "white")
    place, size = tuple(rng.uniform(50, 78, 2)), rng.uniform(40, 60)
    ImageDraw.Draw(picture).text(place, "AB", "black", font_size=size, anchor="mm")
    return picture


def on_a_shared_scene(rng, opacity=255):
    left, top = rng.uniform(0, 20, 2)
    picture = scene(0).resize((128, 128), box=(left, top, left + 108, top + 108))
    colour = (*rng.integers(0, 256, 3).tolist(), opacity)
    ImageDraw.Draw(picture, "RGBA").circle(tuple(rng.uniform(40, 88, 2)), 10, colour)
    return picture


def faint_on_a_shared_scene(rng):
    return on_a_shared_scene(rng, opacity=30)


def watermarked(rng):
    picture = scene(rng.integers(2**32))
    ImageDraw.Draw(picture).text((8, 30), "stock\nphoto", "white", font_size=36, stroke_width=1)
    return picture


def plaid(rng):
    across, down = np.sin(rng.uniform(0.2, 0.3) * np.arange(128) + rng.uniform(0, 7, (2, 1)))
    return Image.fromarray((128 + 50 * (across + down[:, None])).astype(np.uint8)).convert("RGB")


@pytest.mark.parametrize(
    ("draw", "seen"),
    [
        (on_white, 2),
        (on_a_shared_scene, 2),
        (faint_on_a_shared_scene, 5),
        (faint_on_a_shared_scene, 100),
        (watermarked, 2),
        (plaid, 1),
    ],
)
def test_stimuli_that_share_a_design_are_no_copies(draw, seen):
    rng = np.random.default_rng(0)
    stimuli = [fit_image(draw(rng), 64) for _ in range(seen + 40)]
    others = [fit_image(scene(seed), 64) for seed in range(1, 20)]
    assert not crops(stimuli[seen:], stimuli[:seen] + others)


def test_pictures_without_landmarks():
    flat, mottled = [np.zeros((28, 28, 3), np.uint8)], [fit_image(scene(0), 28)]
    assert crops(flat, flat) == crops(flat, mottled) == crops(mottled, flat) == []


@pytest.mark.parametrize("side", [28, 512])
def test_the_only_seen_picture_with_landmarks_is_found(side):
    copies, originals = two_crops([scene(0)], side, shift=(0.1, 0))
    flat = np.zeros_like(copies[0])
    assert crops([flat, *copies], [flat, *originals]) == [(1, 1)]


def test_a_photograph_that_was_seen_many_times_is_found():
    copies, originals = two_crops(map(scene, range(2)), 64, shift=(0.2, 0))
    assert crops(copies, originals * 20) == [(0, 0), (1, 1)]
