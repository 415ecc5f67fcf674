"""The private names that tests and benchmarks use, so that moving one changes only this file."""

# ruff: noqa: F401
from colorhist._api import emd
from colorhist._api.color import parse_color
from colorhist._api.extract import WEIGHTINGS
from colorhist._api.vocabulary import (
    color_names,
    fine_names,
    parse_amounts,
    parse_shares,
    typical_color,
)
from colorhist._core import COLOR_WORDS
from colorhist._descriptor import COLUMNS, SegmentView, describe_file, pack, unpack, wrap_descriptor
from colorhist._support import budget
from colorhist._support.batch import map_images
from colorhist._support.spelling import extended, plain
from colorhist.cli import COMMANDS, outputs, progress, refresh
from colorhist.cli.commands import cluster as cluster_command
from colorhist.cli.commands import compare as compare_command
from colorhist.cli.commands import search as search_command
from colorhist.display.cards import Card, card_html
from colorhist.display.sheet import Section, contact_sheet
from colorhist.display.text import file_size, percent, printable
from colorhist.evaluation import plots
from colorhist.evaluation.duplicates import TWO_EDITS, copy_cases
from colorhist.evaluation.edits import EDITS
from colorhist.index.search import searchable
from colorhist.index.search.by_colors import search_colors
from colorhist.index.search.by_example import search
from colorhist.index.search.containing import meeting, search_containing
from colorhist.index.search.regions import search_region
from colorhist.index.search.selection import Selection
from colorhist.index.storage import catalog
from colorhist.index.storage.catalog import FORMAT_VERSION
from colorhist.reading import find_images, load_picture, load_pixels, memory
from colorhist.reading.failures import decoder_versions, failure, is_file_at_fault
from colorhist.reading.formats import items, jpeg, jpeg_cut, jxl_header
from colorhist.reading.formats.exif import Exif
from colorhist.reading.formats.table import FORMATS
from colorhist.reading.profiles import convert as profiles
from colorhist.reading.profiles.default_cmyk import press_profile


def __getattr__(name):
    """The names under colorhist.web, which is slow to import and needs an extra."""
    if name not in ("Indexing", "Stopped", "Thumbnails", "server", "uploads"):
        raise AttributeError(name)
    from colorhist.web import server, uploads
    from colorhist.web.indexing import Indexing, Stopped
    from colorhist.web.thumbnails import Thumbnails

    return locals()[name]
