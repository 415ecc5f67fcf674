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


def box(name, body):
    return struct.pack(">I4s", 8 + len(body), name) + body


def with_property(avif, name, body):
    """An AVIF from Pillow, with one more essential property on its picture."""
    data, added = bytearray(avif), box(name, body)

    def grow(at, by):
        data[at : at + 4] = (int.from_bytes(data[at : at + 4]) + by).to_bytes(4)

    meta, iloc, iprp, ipco, ipma = (
        data.index(part) - 4 for part in (b"meta", b"iloc", b"iprp", b"ipco", b"ipma")
    )
    count, at = 0, ipco + 8
    while at < ipma:
        count, at = count + 1, at + int.from_bytes(data[at : at + 4])
    offsets = [iloc + 22 + 14 * item for item in range(data[iloc + 15])]
    for at in (meta, iprp, *offsets):
        grow(at, len(added) + 1)
    grow(ipco, len(added))
    grow(ipma, 1)
    # A crop comes before a turn.
    owned = data[ipma + 18]
    data.insert(ipma + 19 + owned - (b"irot" in avif), 0x80 | count + 1)
    data[ipma + 18] += 1
    return bytes(data[:ipma] + added + data[ipma:])


def heic(pixels, **options):
    import pillow_heif

    mode = ("L", "LA", "RGB", "RGBA")[np.atleast_3d(pixels).shape[2] - 1]
    mode += ";16" * (pixels.dtype == np.uint16)
    file = io.BytesIO()
    options = {"quality": 95, "enc_params": {"preset": "ultrafast"}, **options}
    pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes()).save(file, **options)
    return file.getvalue()


def with_large_thumbnail(picture, preview, **options):
    """A camera's JPEG, which lists a smaller copy in its MPF segment."""
    main, small = map(Image.fromarray, (picture, preview))
    data = bytearray(save(main, "MPO", save_all=True, append_images=[small], **options))
    second_entry = data.index(b"MPF\0") + 4 + 50 + 16
    data[second_entry : second_entry + 4] = struct.pack("<I", 0x010002)
    return bytes(data)


def dng(picture, preview=None, *, tags=None):
    """A Bayer DNG of `picture`, whose first page is `preview` if there is one."""
    import tifffile

    light = np.where(picture > 10, ((picture / 255 + 0.055) / 1.055) ** 2.4, picture / 3295)
    y, x = np.indices(picture.shape[:2])
    mosaic = np.rint(light[y, x, y % 2 + x % 2] * 65535).astype(np.uint16)
    from_xyz = (3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057)
    main = [
        (50706, "B", 4, (1, 4, 0, 0)),
        (271, "s", 0, "Maker"),
        (272, "s", 0, "Model"),
        (50721, "2i", 9, [n for value in from_xyz for n in (round(value * 10000), 10000)]),
        (50728, "2I", 3, (1,) * 6),
        *((tag, "I" if tag > 999 else "H", 1, value) for tag, value in (tags or {}).items()),
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "I", 1, 65535)]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        if preview is not None:
            writer.write(preview, subfiletype=1, subifds=1, extratags=main, metadata=None)
        extra = sensor + (main if preview is None else [])
        writer.write(mosaic, photometric="cfa", extratags=extra, metadata=None)
    return file.getvalue()


def psd(samples, kind, *, alpha=False, runs=False, large=False, palette=b"", resources=None):
    """A Photoshop document with the composite `samples`, in the color mode numbered `kind`."""
    height, width, channels = samples.shape
    word = 8 if large else 4

    def sized(body, size=4):
        return len(body).to_bytes(size) + body

    blocks = b"".join(
        struct.pack(">4sH2x", b"8BIM", key) + sized(body) + bytes(len(body) % 2)
        for key, body in (resources or {}).items()
    )
    count = sized(struct.pack(">h2x", -1 if alpha else 1), word)
    deep = bytes(word + 4) + b"8BIM" + b"Lr%d" % (8 * samples.itemsize) + count
    planes = np.moveaxis(samples, 2, 0).astype(samples.dtype.newbyteorder(">"))
    rows = [row.tobytes() for plane in planes for row in plane]
    if runs:
        rows = [b"".join(b"\0" + row[at : at + 1] for at in range(len(row))) for row in rows]
        rows = [len(row).to_bytes(word // 2) for row in rows] + rows
    head = struct.pack(
        ">4sH6xHIIHH", b"8BPS", word // 4, channels, height, width, 8 * samples.itemsize, kind
    )
    layers = sized(count if samples.itemsize == 1 else deep, word)
    return head + sized(palette) + sized(blocks) + layers + runs.to_bytes(2) + b"".join(rows)
