"""Turns whatever went wrong with a file into an error that names the file and the cause."""

from PIL.Image import DecompressionBombError

from colorhist.errors import Error, ImageError, MissingExtraError

MAX_PIXELS = 500_000_000


class FileAccessError(ImageError):
    """The system would not give us the file. Its contents may be fine, so a retry may work."""


class MissingFileError(FileAccessError, FileNotFoundError):
    """There is no such file."""


def check_size(width: int, height: int) -> None:
    """Refuses an image past the limit. Call it before allocating the pixels."""
    if width * height > MAX_PIXELS:
        raise ImageError(
            f"{width}x{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def failure(name: str, cause: Exception) -> Error:
    """The error to raise when `cause` kept us from reading `name`.

    Its `reason` attribute is the message without the name, for reports that list names anyway.
    """
    kind: type[Error] = ImageError
    if isinstance(cause, MissingExtraError):
        kind, reason = MissingExtraError, str(cause)
    elif isinstance(cause, ImageError):
        reason = str(cause)
    elif isinstance(cause, FileNotFoundError):
        kind, reason = MissingFileError, "no such file or folder"
        if "://" in name:
            reason += " (for a URL, download it and pass the bytes)"
    elif isinstance(cause, IsADirectoryError):
        kind, reason = FileAccessError, "it is a folder, not a file"
    elif isinstance(cause, OSError) and cause.strerror:
        kind, reason = FileAccessError, cause.strerror.lower()
    elif isinstance(cause, MemoryError):
        kind, reason = FileAccessError, "there is not enough memory to decode it"
    elif isinstance(cause, DecompressionBombError):
        reason = f"it is larger than Pillow decodes in this format ({cause})"
    else:
        detail = " ".join(str(cause).split()) or type(cause).__name__
        reason = f"the image is damaged, truncated or of an unsupported kind ({detail})"
    error = kind(f"cannot read {name}: {reason}")
    vars(error)["reason"] = reason
    return error
