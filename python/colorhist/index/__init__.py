"""A searchable collection of images, in memory or on disk. See docs/index-format.md.

A `Store` keeps immutable segments of descriptors, and a catalog that says which of their rows are
live. A search needs only a `Snapshot` of that; a change goes through the store's one `Writer`.
"""

from colorhist.index.hits import Hit, Hits
from colorhist.index.index import Index
from colorhist.index.repair import RepairReport
from colorhist.index.search.copies import Duplicates, Pair
from colorhist.index.update import UpdateReport

__all__ = ["Duplicates", "Hit", "Hits", "Index", "Pair", "RepairReport", "UpdateReport"]
