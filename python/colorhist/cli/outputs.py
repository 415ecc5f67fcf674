"""Output files: never half-written, never over an input, and over an image only with --force."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

import click

from colorhist.cli import terminal
from colorhist.reading.formats.table import HEAD_SIZE, IMAGE_SUFFIXES, identify

STANDARD_STREAM = "-"
# The key in the context's `meta` under which `options.force` leaves its value.
FORCE = "colorhist.force"

# Enough to get past the comments before an SVG's root, and the text header of a FITS image.
_SAMPLE_SIZE = 1 << 16


def check_output(path: str, inputs: Iterable[str] = ()) -> None:
    """Refuses, before any work is done, a path that is one of `inputs` or that `save` would."""
    if path == STANDARD_STREAM:
        return
    if os.path.isdir(path) or not os.path.basename(path):
        raise _refusal(path, "it names a folder, not a file")
    if not os.path.exists(path):
        if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            raise _refusal(path, "its folder does not exist")
        return
    target = os.stat(path)
    for name in inputs if stat.S_ISREG(target.st_mode) else ():
        # Comparing the files themselves sees through links and other spellings of a path.
        with suppress(OSError):
            source = os.stat(sys.stdin.fileno() if name == STANDARD_STREAM else name)
            if os.path.samestat(source, target):
                raise _refusal(path, f"that would overwrite the input {name!r}")
    if not os.access(path, os.W_OK):
        raise _refusal(path, "it is read-only")
    if reason := _reason_to_keep(os.path.realpath(path)):
        raise _refusal(path, reason)


def _reason_to_keep(path: str) -> str | None:
    """Why the file at `path` must stay. Only text goes unasked: not every image has a signature."""
    import mimetypes

    context = click.get_current_context(silent=True)
    if (context and context.meta.get(FORCE)) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        sample = file.read(_SAMPLE_SIZE)
    if sample and (
        identify(sample[:HEAD_SIZE]) not in ("MARKUP", "UNKNOWN")
        or path.rpartition(".")[2].lower() in IMAGE_SUFFIXES
        or (mimetypes.guess_type(path)[0] or "").startswith("image/")
        or b"<svg" in sample.lower().partition(b"<!doctype html")[0]
        or b"\0" in sample
    ):
        return "that would overwrite an image or other file that is not text; add --force to do so"
    return None


def _refusal(path: str, reason: str) -> click.UsageError:
    return click.UsageError(f"cannot write {path!r}: {reason}")


def save(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Writes a whole file, text as UTF-8, or leaves what was there. "-" is stdout."""
    path = os.fspath(path)
    data = content.encode() if isinstance(content, str) else content
    # /dev/stdout may lead to a log that is being appended to, which must not be replaced.
    if path in (STANDARD_STREAM, "/dev/stdout"):
        terminal.write(data)
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:  # such as /dev/null, which must not be replaced
                device.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except OSError as cause:
        raise OSError(f"cannot write {path!r}: {(cause.strerror or str(cause)).lower()}") from cause


def _replace(path: str, data: bytes) -> None:
    draft = os.path.join(os.path.dirname(path), f".colorhist-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(OSError):  # there may be no old file, or no modes on this drive
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(draft, path)  # Unlike a rename, this spares a file that has just appeared.
        except OSError:
            if reason := _reason_to_keep(path):
                raise FileExistsError(errno.EEXIST, reason) from None
            os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
