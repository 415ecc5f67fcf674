"""Turns whatever went wrong with a file into an error that names the file and the cause."""

from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from PIL.Image import DecompressionBombError

from colorhist.errors import Error, ImageError, MissingExtraError
from colorhist.reading import memory
from colorhist.reading.formats.table import FORMATS

_DECODERS = ("Pillow", "pillow-heif", "rawpy", "imagecodecs", "resvg-py")


class FileAccessError(ImageError):
    """The system kept us from reading the file. Its contents may be fine, so a retry may work."""


class MissingFileError(FileAccessError, FileNotFoundError):
    """There is no such file."""


def is_file_at_fault(error: BaseException) -> bool:
    """Whether reading the same bytes with the same `decoder_versions` is certain to fail again."""
    return isinstance(error, Error) and not isinstance(error, FileAccessError | MissingExtraError)


@cache
def decoder_versions() -> str:
    """Names colorhist and each decoding library that is installed, with their versions."""
    from importlib.metadata import PackageNotFoundError, version

    from colorhist import __version__

    found = [f"colorhist {__version__}"]
    for name in _DECODERS:
        with suppress(PackageNotFoundError):
            found.append(f"{name} {version(name)}")
    return ", ".join(found)


def import_extra(module: str, key: str) -> Any:
    """The optional library that the format `key` needs."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise MissingExtraError.for_extra(FORMATS[key].name, FORMATS[key].extra) from None


def failure(name: str, cause: Exception) -> Error:
    """The error to raise when `cause` kept us from reading `name`.

    Its `reason` attribute is the message without the name, for reports that list names anyway.
    """
    kind, reason = _explain(cause)
    if kind is MissingFileError and "://" in name:
        reason += " (for a URL, download it and pass the bytes)"
    error = kind(f"cannot read {name}: {reason}")
    if isinstance(cause, Error):
        vars(error).update(vars(cause))
    vars(error)["reason"] = reason
    return error


def _explain(cause: Exception) -> tuple[type[Error], str]:
    if isinstance(cause, MissingExtraError | ImageError):
        return type(cause), str(cause)
    if isinstance(cause, FileNotFoundError):
        return MissingFileError, "no such file or folder"
    if isinstance(cause, IsADirectoryError):
        return FileAccessError, "it is a folder, not a file"
    if isinstance(cause, OSError) and cause.strerror:
        return FileAccessError, cause.strerror.lower()
    if isinstance(cause, DecompressionBombError):
        return ImageError, f"it is larger than Pillow decodes in this format ({cause})"
    # Decoders that run out of memory report a broken stream, as they do for damage.
    if isinstance(cause, MemoryError) or memory.is_short():
        return FileAccessError, "there is not enough memory to decode it"
    detail = " ".join(str(cause).split()) or type(cause).__name__
    if isinstance(cause, ImportError):
        return FileAccessError, f"its decoder cannot be loaded ({detail})"
    if memory.is_capped():
        return FileAccessError, f"the image is damaged, or memory ran out ({detail})"
    return ImageError, f"the image is damaged, truncated or of an unsupported kind ({detail})"
