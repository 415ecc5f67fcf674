"""Shows a segment of an earlier descriptor version with today's columns."""

import mmap

import numpy as np

from colorhist import _core
from colorhist._support.arguments import thread_count
from colorhist.index.failures import explained
from colorhist.index.storage.schema import CURRENT
from colorhist.index.storage.segment import Columns, Rows, Segment, pieces, write_segment

# Larger copies go to a temporary file, whose pages the system can drop.
_LARGEST_IN_MEMORY = 8 << 20
_UPGRADED_AT_ONCE = 512


class OutdatedSegment(Segment):
    """Compaction rewrites these. Until it can, the first search makes a private, upgraded copy."""

    @property
    def columns(self) -> Columns:
        return self._upgraded().columns

    @property
    def blocks(self) -> _core.CheckedBlocks:
        return self._upgraded().blocks

    def take(self, rows: Rows) -> Columns:
        old = np.hstack(list(super().take(rows).values()))
        return _core.upgrade_descriptors(self.info.schema.version, old, thread_count(None))

    def _upgraded(self) -> Segment:
        # Threads may race to make it, but all use the first. A lock would not survive a fork.
        copy: Segment = vars(self).get("_copy") or vars(self).setdefault("_copy", self._upgrade())
        return copy

    def _upgrade(self) -> Segment:
        import tempfile

        self.verify()
        rows = np.arange(self.info.rows)
        info = self.info._replace(schema=CURRENT)
        batches = (self.take(rows[piece]) for piece in pieces(len(rows), _UPGRADED_AT_ONCE))
        with explained(self._index_path, "make an upgraded, temporary copy of"):
            if (size := info.layout()[1]) <= _LARGEST_IN_MEMORY:
                data = mmap.mmap(-1, size)
                write_segment(data, info, self.keys(rows), batches)
            else:
                with tempfile.TemporaryFile() as file:
                    write_segment(file, info, self.keys(rows), batches)
                    file.flush()
                    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return Segment(info, data, None)
