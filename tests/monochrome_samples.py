"""Versions of a color photo, each a function of the photo and a random generator."""

import io

import numpy as np
from PIL import Image

SEPIA = [[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]]


def gray(image):
    return (image @ np.float32([0.299, 0.587, 0.114]))[..., None].repeat(3, 2)


def jpeg(pixels, quality=75):
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return file.getvalue()


def grain(image, random):
    return random.standard_normal(image.shape, np.float32)


def stain(image):
    return np.linspace(0, 1, image.shape[1])[:, None] * [0, 2, 7]


MONOCHROME = {
    "gray": lambda image, _: jpeg(gray(image)),
    "sepia filter": lambda image, _: jpeg(image @ np.float32(SEPIA).T),
    "brown print": lambda image, r: jpeg(gray(image) * [1, 0.82, 0.6] + 10 + 5 * grain(image, r)),
    "noisy scan": lambda image, r: jpeg(gray(image) + [4, 0, -5] + 16 * grain(image, r)),
    "yellowed scan": lambda image, r: jpeg(
        gray(image) * [1, 0.97, 0.88] - stain(image) + 6 * grain(image, r), 50
    ),
}
MUTED = {
    "half the saturation": lambda image, _: jpeg(0.5 * image + 0.5 * gray(image)),
    "a quarter of it": lambda image, _: jpeg(0.25 * image + 0.75 * gray(image)),
}
