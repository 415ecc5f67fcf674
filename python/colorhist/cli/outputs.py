"""Output files: never half-written, and never in the place of an input."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

import click

from colorhist.cli import terminal
from colorhist.reading.formats.table import HEAD_SIZE, NOT_IMAGES, identify

STANDARD_STREAM = "-"


def check_output(path: str, inputs: Iterable[str] = (), *, replace_image: bool = False) -> None:
    """Refuses, before any work is done, a path that is one of `inputs` or cannot be written.

    Unless `replace_image`, it refuses any image too: after `--html *.jpg`, the first is no input.
    """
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
    if stat.S_ISREG(target.st_mode) and not replace_image:
        with open(path, "rb") as file:
            if identify(file.read(HEAD_SIZE)) not in NOT_IMAGES:
                raise _refusal(path, "that would overwrite an image")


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
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
