"""Decodes the strips or tiles of a TIFF page, in any layout.

Pillow knows a fixed list of layouts, and misreads some of those. So we hand it the compressed
blocks in a small TIFF of our own, which calls them plain gray bytes wherever the codec allows.
"""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image

from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.directories import Directory, write_tiff
from colorhist.reading.formats.jpeg import read_header
from colorhist.reading.memory import check_size
from colorhist.reading.pillow_insides import load_tiff
from colorhist.reading.raster import check_missing

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, SAMPLES = 256, 257, 258, 259, 262, 277
EXTRA_SAMPLES, SAMPLE_FORMAT = 338, 339
_FILL_ORDER, _OFFSETS, _ROWS, _SIZES, _PLANAR, _PREDICTOR = 266, 273, 278, 279, 284, 317
_TILE_WIDTH, _TILE_HEIGHT, _TILE_OFFSETS, _TILE_SIZES = 322, 323, 324, 325
_JPEG_TABLES = 347
# What Pillow and its codecs need to know, with the most values that it takes without a warning.
# The numbered ones are for fax, old JPEG, palettes and YCbCr.
_PASSED_ON = {
    **dict.fromkeys((PHOTOMETRIC, SAMPLES, _PLANAR, _PREDICTOR, 292, 293, 512, 513, 514, 515), 1),
    **dict.fromkeys((BITS, EXTRA_SAMPLES, 519, 520, 521), 6),
    **{320: 768, 529: 6, 530: 2, 531: 1, 532: 12},
}
_FRACTIONS = (529, 532)

_PLAIN, _OLD_JPEG, _JPEG = 1, 6, 7
_PREDICTING = (5, 8, 32946, 34925, 50000)  # LZW, Deflate twice, LZMA and Zstandard
BYTEWISE = (_PLAIN, 32773, *_PREDICTING)
DECODABLE = (*BYTEWISE, 2, 3, 4, _OLD_JPEG, _JPEG, 32771, 32809)  # also fax and ThunderScan
_DIFFERENCES, _FLOAT_DIFFERENCES = 2, 3
_MODELS = {1: 1, 3: 2, 4: 5}  # by number of samples, one that Pillow leaves as it is
_LARGEST_PIXEL = 16  # bytes
_BAND = 4 << 20  # bytes decoded at a time


class Blocks:
    """Where a page's pixels are. Making one refuses a page that lacks too many."""

    def __init__(self, page: Directory) -> None:
        self._page = page
        self.width, self.height = page.number(WIDTH), page.number(HEIGHT)
        check_size(self.width, self.height)
        self._is_tiled = _TILE_WIDTH in page
        self._wide = page.number(_TILE_WIDTH, self.width)
        self._high = page.number(_TILE_HEIGHT) or min(page.number(_ROWS) or 1 << 32, self.height)
        check_size(self._wide, self._high)
        self._coding, self._samples = page.number(COMPRESSION, _PLAIN), page.number(SAMPLES, 1)
        self._planes = self._samples if page.number(_PLANAR) == 2 else 1
        self._row_size = (
            self._wide * self._samples // self._planes * page.number(BITS, 1) + 7
        ) // 8
        # A block with very many channels counts as more pixels.
        check_size(-(-self._row_size // _LARGEST_PIXEL), self._high)
        self._offsets = page.numbers(_TILE_OFFSETS) or page.numbers(_OFFSETS)
        self._sizes = page.numbers(_TILE_SIZES) or page.numbers(_SIZES)
        self._across, self._down = -(-self.width // self._wide), -(-self.height // self._high)
        self.rows = self.height if self._coding == _OLD_JPEG else self._rows_present()
        """How many rows, from the top, the file has."""
        check_missing(1 - self.rows / self.height)

    def samples(self, dtype: np.dtype[np.generic], count: int, *, shallow: bool) -> Pixels:
        """The first `count` samples of each pixel, of a page whose compression is BYTEWISE.

        With `shallow`, 16-bit samples keep only their high bytes.
        """
        result = np.zeros((self.height, self.width, count), "u1" if shallow else dtype)
        each = self._samples // self._planes
        step = max(1, _BAND // (self._high * self._row_size))
        down = -(-self.rows // self._high)
        for plane in range(min(self._planes, count)):
            for column in range(self._across):
                left = column * self._wide
                for first in range(0, down, step):
                    top, last = first * self._high, min(first + step, down)
                    height = min(last * self._high, self.rows) - top
                    numbers = [self._number(plane, row, column) for row in range(first, last)]
                    band = self._band(numbers, height, dtype, each)[:, : self.width - left, :count]
                    into = result[
                        top : top + height, left : left + self._wide, plane : plane + each
                    ]
                    into[...] = band >> 8 if shallow else band
        return result

    def image(self) -> Image.Image:
        """The rows that are present, as Pillow reads them. This is for all other layouts."""
        page = self._page
        tags: dict[int, Sequence[int]]
        tags = {tag: page.numbers(tag)[:most] for tag, most in _PASSED_ON.items()}
        tags |= {WIDTH: [self.width], HEIGHT: [self.rows], _JPEG_TABLES: page.data(_JPEG_TABLES)}
        if self._samples == 1:
            del tags[_PLANAR]
        elif self._planes > 1 and self._coding == _PLAIN and page.number(BITS) != 8:
            raise SyntaxError("planes that Pillow misreads")
        shape = (self._planes, -(-self.rows // self._high), self._across)
        numbers = [self._number(*place) for place in np.ndindex(shape)]
        return self._load(numbers, tags, is_tiled=self._is_tiled)

    def _number(self, plane: int, row: int, column: int) -> int:
        return (plane * self._down + row) * self._across + column

    def _size(self, number: int) -> int:
        """Some writers leave it out, or at zero, when there is one block or no compression."""
        if number < len(self._sizes) and self._sizes[number]:
            return self._sizes[number]
        return self._high * self._row_size if self._coding == _PLAIN else 1 << 31

    def _read(self, number: int) -> bytes:
        return self._page.read(self._offsets[number], self._size(number))

    def _rows_present(self) -> int:
        is_subsampled = self._page.number(PHOTOMETRIC) == 6  # then the size of a row is not known
        for row in range(self._down):
            wanted = least = min(self._high, self.height - row * self._high)
            for plane in range(self._planes):
                for column in range(self._across):
                    number = self._number(plane, row, column)
                    if number >= len(self._offsets) or not self._offsets[number]:
                        return row * self._high
                    size = self._page.available(self._offsets[number], self._size(number))
                    if self._coding == _PLAIN and not is_subsampled:
                        least = min(least, size // max(self._row_size, 1))
                    elif size < self._size(number) < 1 << 31 and number + 1 < len(self._offsets):
                        least = 0
                    elif self._coding == _JPEG and row + 1 == self._down and not plane:
                        least = min(least, read_header(self._read(number)).height)
            if least < wanted:
                return row * self._high + least
        return self.height

    def _band(
        self, numbers: list[int], height: int, dtype: np.dtype[np.generic], each: int
    ) -> Pixels:
        """Blocks that lie one below the other, as (row, column, sample)."""
        predictor = self._page.number(_PREDICTOR) if self._coding in _PREDICTING else 0
        if predictor == _DIFFERENCES and dtype.itemsize == 1 and each in _MODELS:
            # The usual case, in which libtiff is quicker than NumPy at adding up.
            tags = {WIDTH: [self._wide], HEIGHT: [height], BITS: [8] * each, SAMPLES: [each]}
            tags |= {PHOTOMETRIC: [_MODELS[each]], _PREDICTOR: [predictor]}
            image = self._load(numbers, tags, is_tiled=False)
            return np.frombuffer(image.tobytes(), np.uint8).reshape(height, -1, each)
        if self._coding == _PLAIN and self._page.number(_FILL_ORDER) != 2:
            data = b"".join(
                [self._read(number)[: self._high * self._row_size] for number in numbers]
            )
        else:
            tags = {WIDTH: [self._row_size], HEIGHT: [height], BITS: [8], PHOTOMETRIC: [1]}
            data = self._load(numbers, tags, is_tiled=False).tobytes()
        rows: Pixels = np.frombuffer(data, np.uint8, height * self._row_size).reshape(height, -1)
        order, size = self._page.order, dtype.itemsize
        if predictor == _FLOAT_DIFFERENCES:  # a row has each sample's first byte, then its second
            summed = rows.reshape(height, -1, each).cumsum(axis=1, dtype=np.uint8)
            rows, order = summed.reshape(height, size, -1).swapaxes(1, 2).copy(), ">"
        words = rows.view(f"{order}u{size}").reshape(height, -1, each)
        if predictor == _DIFFERENCES:
            words = words.cumsum(axis=1, dtype=f"u{size}")
        return words.astype(f"u{size}", copy=False).view(dtype)

    def _load(
        self, numbers: list[int], tags: Mapping[int, Sequence[int]], *, is_tiled: bool
    ) -> Image.Image:
        page = self._page
        offsets: Sequence[int]
        if self._coding == _OLD_JPEG:  # whose tags point anywhere in the file
            body, offsets, sizes = page.read(8, 1 << 31), self._offsets, self._sizes
        else:
            blocks = [self._read(number) for number in numbers]
            body, sizes = b"".join(blocks), tuple(map(len, blocks))
            offsets = np.cumsum([8, *sizes[:-1]]).tolist()
        layout = {_ROWS: [self._high], _OFFSETS: offsets, _SIZES: sizes}
        if is_tiled:
            layout = {_TILE_OFFSETS: offsets, _TILE_SIZES: sizes}
            layout |= {_TILE_WIDTH: [self._wide], _TILE_HEIGHT: [self._high]}
        layout |= {COMPRESSION: [self._coding], _FILL_ORDER: page.numbers(_FILL_ORDER)[:1], **tags}
        present = {tag: values for tag, values in layout.items() if values}
        return load_tiff(io.BytesIO(write_tiff(page.order, body, present, _FRACTIONS)))
