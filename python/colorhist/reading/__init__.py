"""The one reader: anything a user calls an image, as upright sRGB pixels."""

from colorhist.reading.folders import find_images
from colorhist.reading.pixels import ImageLike, Picture, load_picture, load_pixels, read_image

__all__ = ["ImageLike", "Picture", "find_images", "load_picture", "load_pixels", "read_image"]
