"""From the bytes of a file, gzipped or not, to its text."""

import codecs
import gzip
import unicodedata
from contextlib import suppress
from pathlib import Path

from pgnn.datasets.checks import require_memory, require_within_limits
from pgnn.errors import InputError

MEMORY_A_BYTE = 8
"""Text is held several times over, in bytes, as a string and as cells, while it is parsed."""


def read_bytes(path: Path) -> bytes:
    """The content, unpacked. A small file can hold more than the memory, so it is measured."""
    require_memory(f"Reading {path}", MEMORY_A_BYTE * path.stat().st_size)
    if not (content := path.read_bytes()).startswith(b"\x1f\x8b"):
        return content
    with gzip.open(path) as stream:
        while stream.read(2**22):
            require_within_limits(f"The start of {path}, unpacked,", bytes=stream.tell())
            require_memory(f"Reading just the start of {path}", MEMORY_A_BYTE * stream.tell())
        stream.seek(0)
        return stream.read()


def decode(content: bytes, path: Path, asked: str | None) -> tuple[str, str]:
    """Return the text, with plain line ends, and the name of its encoding.

    The order is fixed because a statistical detector mistakes short UTF-8 files for others.
    """
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    usual = ("UTF-16",) if wide else ("UTF-8", "Windows-1252")
    try:
        for charset in (str(asked),) if asked else usual:
            with suppress(UnicodeError):
                if "\0" not in (text := content.decode(charset)):
                    # Accents can be stored in two ways, and ids must match across both.
                    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
                    return text.replace("\r\n", "\n").replace("\r", "\n"), charset
    except LookupError as error:
        raise InputError(
            f"dataset.encoding is {asked!r}, which is no text encoding. Give one such as cp1251, "
            "shift_jis or gb18030."
        ) from error
    raise InputError(
        f"{path} is not text in {asked or 'UTF-8, UTF-16 or Windows-1252'}. Name its encoding in "
        "dataset.encoding, or save it as CSV in UTF-8."
    )
