"""Whether a built-in file is the one that was published."""

import hashlib
import io
import zipfile
import zlib
from functools import cache
from pathlib import Path

WITHOUT_CHECKSUM = {"ogbn_arxiv/arxiv.zip"}
"""These can only be checked against the CRCs that they hold themselves."""


@cache
def listed(name: str) -> dict[str, str]:
    """The hashes in the file `SHA256SUMS` or `GITBLOBS`, by path within the data folder."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return {path: digest for digest, path in map(str.split, lines)}


def is_intact(content: bytes, path: str) -> bool:
    if path in WITHOUT_CHECKSUM:
        return _is_whole_zip(content)
    if blob := listed("GITBLOBS").get(path):
        return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == blob
    return hashlib.sha256(content).hexdigest() == listed("SHA256SUMS")[path]


def _is_whole_zip(content: bytes) -> bool:
    try:
        return zipfile.ZipFile(io.BytesIO(content)).testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return False
