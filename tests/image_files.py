"""Writes the files and profiles that the reading tests need, including ones Pillow cannot write."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageCms

# Red, green and blue in XYZ under D50, as the spaces' own specifications give them.
SRGB = ((0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141))
P3 = ((0.51512, 0.2412, -0.00105), (0.29198, 0.69225, 0.04189), (0.1571, 0.06657, 0.78407))
ADOBE = ((0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457))
PROPHOTO = ((0.7977, 0.288, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249))


def fixed(*values):
    return struct.pack(f">{len(values)}i", *(round(value * 65536) for value in values))


def parametric(kind, *values):
    return b"para" + struct.pack(">4xH2x", kind) + fixed(*values)


def sampled(points):
    return b"curv" + struct.pack(">4xI", len(points)) + np.array(points, ">u2").tobytes()


SRGB_CURVE = parametric(3, 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def icc(model, tags):
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(0.9642, 1, 0.8249), **tags}
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, data in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(
        ">I4xI4s4s4s12x4s88x", start + len(body), 0x04300000, b"mntr", model, b"XYZ ", b"acsp"
    )
    return header + struct.pack(">I", len(tags)) + table + body


def rgb_profile(primaries, curve=SRGB_CURVE, **more):
    tags = {name.encode(): data for name, data in more.items()}
    for letter, xyz in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags.setdefault(letter + b"XYZ", b"XYZ \0\0\0\0" + fixed(*xyz))
        tags.setdefault(letter + b"TRC", curve)
    return icc(b"RGB ", tags)


def gray_profile(gamma):
    return icc(b"GRAY", {b"kTRC": parametric(0, gamma)})


def managed(pixels, profile, mode="RGB"):
    """What ImageCms makes of uint8 `pixels`, with none of its shortcuts."""
    image = Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())
    converted = ImageCms.profileToProfile(
        image,
        io.BytesIO(profile),
        ImageCms.createProfile("sRGB"),
        outputMode="RGB",
        flags=ImageCms.Flags.NOOPTIMIZE,
    )
    return np.asarray(converted)


def from_linear(light):
    """Linear light from 0 to 1 as sRGB values."""
    return np.rint(
        255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    )


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max + 1, shape, dtype)


def scene(height=48, width=64):
    """Smooth enough for lossy formats, and different after any flip."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    return np.dstack((40 + 190 * x, 30 + 170 * y, 200 - 150 * x * y)).astype(np.uint8)


def gap(a, b):
    """The largest difference between two arrays of one shape."""
    assert np.shape(a) == np.shape(b)
    return np.abs(np.asarray(a, float) - b).max()


def save(image, kind, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        file, kind, **options
    )
    return file.getvalue()


def decoded(data):
    """The stored values, as plain Pillow gives them."""
    return np.asarray(Image.open(io.BytesIO(data)))


def exif(orientation=1, *, color_space=None, interop=None, order="<"):
    def directory(*entries):
        packed = (struct.pack(order + "HHI4s", *entry) for entry in entries)
        return struct.pack(order + "H", len(entries)) + b"".join(packed) + bytes(4)

    def short(tag, value):
        return tag, 3, 1, struct.pack(order + "H", value)

    def pointer(tag, offset):
        return tag, 4, 1, struct.pack(order + "I", offset)

    block = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8)
    block += directory(short(0x0112, orientation), pointer(0x8769, 38))
    block += directory(short(0xA001, color_space or 1), pointer(0xA005, 68))
    return b"Exif\0\0" + block + directory((1, 2, 4, interop or b"R98"))


def png(pixels, *, depth=None, size=None, **chunks):
    """A PNG of uint8 or uint16 `pixels`, with these chunks before its data."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + zlib.crc32(name + data).to_bytes(4)

    color_type = {1: 0, 2: 4, 3: 2, 4: 6}[np.atleast_3d(pixels).shape[2]]
    rows = pixels.astype(pixels.dtype.newbyteorder(">"))
    if depth:
        bits = np.unpackbits(rows[..., None], axis=2)[..., -depth:]
        rows = np.packbits(bits.reshape(len(rows), -1), axis=1)
    width, height = size or pixels.shape[1::-1]
    header = struct.pack(">IIBB3x", width, height, depth or 8 * pixels.itemsize, color_type)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(k.encode(), v) for k, v in parts.items())


def iccp(profile):
    return b"profile\0\0" + zlib.compress(profile)


def tiff(pixels, *, order="<", planar=False, deflate=False, tags=None):
    """A TIFF of any type of `pixels`. `tags` maps numbers to lists of integers, or to bytes."""
    pixels = np.atleast_3d(pixels).astype(pixels.dtype.newbyteorder(order))
    height, width, channels = pixels.shape
    strips = [plane.tobytes() for plane in (np.moveaxis(pixels, 2, 0) if planar else [pixels])]
    strips = [zlib.compress(strip) if deflate else strip for strip in strips]
    sizes = [len(strip) for strip in strips]
    tags = {
        256: [width],
        257: [height],
        258: [8 * pixels.itemsize] * channels,
        259: [8 if deflate else 1],
        262: [2 if channels >= 3 else 1],
        273: [8 + sum(sizes[:i]) for i in range(len(sizes))],
        277: [channels],
        278: [height],
        279: sizes,
        284: [2 if planar else 1],
        339: [{"u": 1, "i": 2, "f": 3}[pixels.dtype.kind]] * channels,
        **(tags or {}),
    }
    body, table = b"".join(strips), b""
    for number, value in sorted(tags.items()):
        kind, data = 7, value
        if not isinstance(value, bytes):
            kind, data = 4, struct.pack(f"{order}{len(value)}I", *value)
        if len(data) > 4:
            data, body = struct.pack(order + "I", 8 + len(body)), body + data
        table += struct.pack(order + "HHI4s", number, kind, len(value), data)
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return header + body + struct.pack(order + "H", len(tags)) + table + bytes(4)
