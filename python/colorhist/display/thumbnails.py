"""Small pictures to embed in a page."""

import base64
import io

import numpy as np
from PIL import Image

from colorhist.reading import ImageLike, load_pixels, read_image

# Pixels: enough for a card on a dense screen.
_SIDE = 360


def thumbnail(image: ImageLike) -> Image.Image:
    """The image, upright and in sRGB, no larger than a card needs."""
    picture = Image.fromarray(read_image(load_pixels(image, at_least=_SIDE)))
    picture.thumbnail((_SIDE, _SIDE))
    return picture


def data_url(picture: Image.Image) -> str:
    """The picture as a JPEG, or as a PNG if some of it is transparent."""
    file = io.BytesIO()
    if picture.mode == "RGBA" and np.asarray(picture)[..., 3].min() < 255:
        kind = "png"
        picture.save(file, kind, compress_level=3)
    else:
        kind = "jpeg"
        picture.convert("RGB").save(file, kind, quality=80)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
