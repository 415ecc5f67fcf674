"""The exceptions colorhist raises. Each is also the built-in a caller would expect."""


class Error(Exception):
    """The base of every error that colorhist raises for bad input."""


class ArgumentError(Error, ValueError):
    """An argument has an unusable value or shape."""


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument has an unusable type."""


class ImageError(Error, OSError):
    """A file cannot be read as an image, or cannot be read with the right colors."""


class MissingExtraError(Error, ImportError):
    """An optional dependency is not installed."""

    extra: str
    """The extra that brings it, such as "heif"."""

    @classmethod
    def for_extra(cls, feature: str, extra: str) -> "MissingExtraError":
        """The error that tells a user which extra `feature` needs."""
        error = cls(f"{feature} needs the {extra} extra: pip install 'colorhist[{extra}]'")
        error.extra = extra
        return error


class UnknownIdError(Error, KeyError):
    """An index has no image with this id."""


class StorageError(Error, OSError):
    """An index cannot be read or written: the disk is full, say, or the index is read-only."""


class IndexNotFoundError(StorageError, FileNotFoundError):
    """There is no index at a path."""


class IndexBusyError(StorageError, TimeoutError):
    """Another writer kept an index for longer than we were willing to wait."""


class IndexFormatError(StorageError):
    """A path holds a damaged index, one from another version, or something else altogether."""
