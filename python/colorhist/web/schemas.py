"""What the API takes and gives. Its OpenAPI description is made from these."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # pydantic refuses that of Python 3.11

MOST_HITS, MOST_OFFSET, MOST_MARKED, MOST_THUMBNAILS = 500, 1_000_000, 20, 100
_MOST_LISTS = 20  # A parameter of colors may be repeated, as its option may on the command line.

Stage: TypeAlias = Literal["waiting", "previews", "refining"]
Kind: TypeAlias = Literal["sorted", "colors", "containing", "example", "region", "copies"]
Colors: TypeAlias = Annotated[str, Field(min_length=1, max_length=2000)]


class Page(BaseModel):
    """A part of a long list."""

    k: int = Field(60, ge=1, le=MOST_HITS, description="The most items to return.")
    offset: int = Field(0, ge=0, le=MOST_OFFSET, description="How many to pass over first.")


class Filters(BaseModel):
    """Which images take part."""

    containing: list[Colors] = Field(
        [],
        max_length=_MOST_LISTS,
        description="At least these shares; by default 1%, or 15% of a subject.",
        examples=[["red:5%,white"]],
    )
    exclude: list[Colors] = Field(
        [], max_length=_MOST_LISTS, description="At most these shares.", examples=[["green"]]
    )
    subject: bool = Field(False, description="Judge the colors of the subject alone.")
    monochrome: bool | None = Field(None, description="Only black and white, or only color.")
    folder: str | None = Field(None, description="A folder's key, from the facets.")


class Counting(Filters):
    """What the facets count."""

    share: float | None = Field(
        None, gt=0, le=1, description="How much of a color an image must have, as in `containing`."
    )


class Search(Page, Filters):
    """A query. Without one, images come by their share of `containing`, or sorted by color."""

    colors: list[Colors] = Field(
        [],
        max_length=_MOST_LISTS,
        description="Colors and their amounts.",
        examples=[["navy:70,gold:30"]],
    )
    image: str | None = Field(None, description="The key of an image or upload to search by.")
    like: list[str] = Field([], max_length=MOST_MARKED, description="Keys of more good examples.")
    unlike: list[str] = Field([], max_length=MOST_MARKED, description="Keys of bad examples.")
    region: str | None = Field(
        None,
        max_length=100,
        description="Find this part of `image`: left,top,right,bottom, each from 0 to 1.",
    )
    copies: bool = Field(False, description="Find only copies of `image`.")
    min_score: float | None = Field(None, allow_inf_nan=False, description="The least score.")


class Problem(TypedDict):
    """Why a request was refused."""

    detail: str


class Image(TypedDict):
    """An image and its main `color`. URLs name it by `key`; `version` changes when it does."""

    id: str | int
    key: str
    name: str
    width: int | None
    height: int | None
    color: str
    version: int


class Hit(Image):
    """An image that was found. `box` is where; `shares` is how much it has of each color."""

    score: float
    box: tuple[float, float, float, float] | None
    shares: dict[str, float] | None


class Results(TypedDict):
    """A page of hits, best first, or of sorted images. `next` is the offset of another page."""

    kind: Kind
    hits: Sequence[Hit | Image]
    next: int | None


class Color(TypedDict):
    """A color as it was typed, the value to show for it, its name, and its part of the whole."""

    color: str
    hex: str
    name: str
    share: float


class PaletteColor(TypedDict):
    """A color of a palette. `text` is black or white, whichever has more `contrast` on it."""

    hex: str
    rgb: list[int]
    name: str
    share: float
    oklch: list[float]
    accent: bool
    text: str
    contrast: float


class Details(Image):
    """An image, its path in the library, its palette, and its share of each basic color word."""

    path: str
    has_pixels: bool
    palette: list[PaletteColor]
    words: dict[str, float]


class Folder(TypedDict):
    """A folder."""

    key: str
    name: str


class Subfolder(Folder):
    """A folder, and how many images are in it at any depth."""

    count: int


class Facets(TypedDict):
    """How many images pass the filters. `monochrome` and `color` ignore the filter of that kind."""

    total: int
    colors: dict[str, int]
    monochrome: int
    color: int
    trail: list[Folder]
    folders: list[Subfolder]


class Copy(Image):
    """An image, and its path in the library."""

    path: str


class Duplicates(TypedDict):
    """A page of the groups of copies, each with the most pixels first."""

    total: int
    groups: list[list[Copy]]
    next: int | None


class Progress(TypedDict):
    """The files read, or those seen while `total` is null."""

    stage: Stage
    done: int
    total: int | None


class Status(TypedDict):
    """The library. `version` changes with any image; `error` is why indexing ended early."""

    name: str
    count: int
    version: int
    indexing: Progress | None
    skipped: int
    error: str | None


class Skipped(TypedDict):
    """A file that could not be read."""

    path: str
    reason: str
