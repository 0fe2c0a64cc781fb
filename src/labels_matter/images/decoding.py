"""Turning the bytes of an image into upright sRGB pixels."""

import io
import struct
from functools import lru_cache

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from labels_matter.common.errors import InputError

MAX_PIXELS = 150_000_000

# Only these are opened, because Pillow hands some others, such as EPS, to outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "HEIF")
_DAMAGE = (OSError, ValueError, SyntaxError, TypeError, EOFError, RuntimeError, struct.error)
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Without thumbnails, `draft` cannot put a preview in the picture's place.
pillow_heif.register_heif_opener(thumbnails=False)


def decode_image(data: bytes, at_least: int | None = None) -> Image.Image:
    """An upright RGB image. A JPEG may come back smaller, with both sides `at_least` long."""
    too_large = f"it has more than the limit of {MAX_PIXELS:,} pixels"
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(too_large)
        if at_least:
            image.draft(None, (at_least, at_least))
        image.load()
        turn = _turn(image)
        rgb = _in_srgb(image)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except UnidentifiedImageError as error:
        raise InputError(f"it is none of {', '.join(_FORMATS)}") from error
    except _DAMAGE as error:
        raise InputError(f"it is damaged ({error})") from error
    return rgb if turn is None else rgb.transpose(turn)


def fit_image(image: Image.Image | bytes, side: int) -> np.ndarray:
    """Resize the short side to `side` and crop the centre: side × side × 3, uint8."""
    if isinstance(image, bytes):
        # A JPEG decodes faster at a smaller size. From twice `side`, the result looks the same.
        image = decode_image(image, at_least=2 * side)
    short = min(image.size)
    left, top = (image.width - short) / 2, (image.height - short) / 2
    centre = (left, top, left + short, top + short)
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, centre))


def encode(pixels: np.ndarray, file_format: str, **options: int) -> bytes:
    """The content of a file of `pixels`. The format and the options are Pillow's."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, file_format, **options)
    return file.getvalue()


def _turn(image: Image.Image) -> Image.Transpose | None:
    # ImageOps.exif_transpose also rewrites the metadata, which fails if any other tag is broken.
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except _DAMAGE:
        return None


def _in_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    # Pillow widens a 16-bit PGM to 32 bits, with its white at 65,535.
    has_16_bits = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
    if image.mode in ("I", "F") and not has_16_bits:
        raise InputError("its 32-bit pixels have no fixed range; save it with 8 or 16 bits")
    if has_16_bits:
        image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken, or is for another colour space."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (ImageCms.PyCMSError, OSError):
        return None
