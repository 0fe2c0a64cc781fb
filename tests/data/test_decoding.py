import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from labels_matter.common.errors import InputError
from labels_matter.images.decoding import decode_image, fit_image
from tests.archives import encoded, pictures, write_files

JPEG = pictures("a", 1)["a"][0]
PICTURE = decode_image(JPEG)


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


@pytest.mark.parametrize(
    "name",
    ["greyscale.jpg", "grey16.png", "cmyk.jpg", "exif_rotated.jpg", "palette.png", "alpha.png"],
)
def test_oddities_match_the_reference(shared_data, name):
    reference = Image.open(shared_data / "oddities" / "reference_rgb.jpg")
    if name.startswith("grey"):
        reference = reference.convert("L").convert("RGB")
    if name == "alpha.png":
        alpha = Image.open(shared_data / "oddities" / name).getchannel("A")
        reference = Image.composite(reference, Image.new("RGB", alpha.size, "white"), alpha)
    data = (shared_data / "oddities" / name).read_bytes()
    assert difference(fit_image(data, 56), fit_image(reference, 56)) < 4


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_orientation_equals_pillows(tmp_path, orientation, format):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(PICTURE, format, exif=exif)
    (tmp_path / "picture").write_bytes(data)
    with (tmp_path / "picture").open("rb") as file:
        assert difference(decode_image(data), ImageOps.exif_transpose(Image.open(file))) == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "metadata",
    [{"exif": b"Exif\0\0rubbish!"}, {"exif": b"Exif\0\0II*\0\xff\xff\0\0"}, {"icc_profile": b"no"}],
)
def test_broken_metadata_is_ignored(metadata):
    plain = decode_image(encoded(PICTURE, "JPEG"))
    assert difference(decode_image(encoded(PICTURE, "JPEG", **metadata)), plain) == 0


def test_transparency_shows_white():
    data = encoded(Image.new("RGBA", (4, 4), (0, 0, 255, 0)), "PNG")
    assert (fit_image(data, 2) == 255).all()


@pytest.mark.parametrize("axis", [0, 1])
def test_the_centre_is_cropped(axis):
    thirds = [np.full((300, 300, 3), shade, np.uint8) for shade in (0, 128, 255)]
    fitted = fit_image(encoded(Image.fromarray(np.concatenate(thirds, axis)), "PNG"), 28)
    assert fitted.shape == (28, 28, 3)
    assert (fitted[2:-2, 2:-2] == 128).all()


def test_scaling_in_the_jpeg_decoder_does_not_show():
    data = pictures("a", 1, (1001, 750))["a"][0]
    assert difference(fit_image(data, 56), fit_image(decode_image(data), 56)) < 1


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(encoded(PICTURE, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="limit of 150,000,000 pixels"):
        decode_image(bytes(data))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"])
def test_random_damage_gives_a_picture_or_a_message(format):
    rng = np.random.default_rng(0)
    sound = np.frombuffer(encoded(PICTURE, format), np.uint8)
    refused = 0
    for _ in range(30):
        data = sound[: rng.choice([len(sound), len(sound) // 2])].copy()
        data[rng.integers(40, 300, 3)] = rng.integers(0, 256, 3)
        try:
            assert fit_image(data.tobytes(), 28).shape == (28, 28, 3)
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("name", ["a.HEIC", "a.avif", "a.mpo"])
def test_a_phones_photograph_is_found_and_stood_upright(tmp_path, plan, stored, name):
    exif, file = Image.Exif(), io.BytesIO()
    exif[274] = 6
    kind = {"a.HEIC": "HEIF", "a.avif": "AVIF", "a.mpo": "MPO"}[name]
    views = {"save_all": True, "append_images": [ImageOps.invert(PICTURE)]} if kind == "MPO" else {}
    sideways = PICTURE.transpose(Image.Transpose.ROTATE_90)
    sideways.save(file, kind, exif=exif.tobytes(), quality=95, **views)
    data = file.getvalue()
    assert difference(decode_image(data), PICTURE) < 4
    store = stored(plan("folder", write_files(tmp_path / "f", {f"c/{name}": data})))
    assert len(store.image) == 1
    with pytest.raises(InputError, match=r"damaged|none of"):
        decode_image(data[: len(data) // 4])


@pytest.mark.parametrize("white", [65535, 4095, 255])
def test_a_pgm_is_scaled_by_its_own_white(white):
    values = np.array([0, white // 5, white], ">u2" if white > 255 else "u1")
    grey = decode_image(b"P5 3 1 %d\n" % white + values.tobytes())
    assert np.asarray(grey)[0].tolist() == [[0] * 3, [51] * 3, [255] * 3]


def test_all_undecodable_images_are_listed_at_once(tmp_path, plan, stored):
    bad = {"a/cut.jpg": JPEG[:900], "a/empty.png": b"", "b/phone.HEIC": b"x", "b/page.jpg": b"<p>"}
    good = {"a/really_png.JPEG": encoded(PICTURE, "PNG"), "b/UPPER.JPG": JPEG}
    with pytest.raises(InputError, match="4 of 6 images") as error:
        stored(plan("folder", write_files(tmp_path / "f", bad | good)))
    assert [name for name in bad | good if name in str(error.value)] == list(bad)
    assert not list((tmp_path / "stores").iterdir())
