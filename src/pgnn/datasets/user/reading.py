"""From a file on disk to a table: gzip and Parquet are known by their first bytes."""

import gzip
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pgnn.datasets.checks import require_memory, require_room, require_within_limits
from pgnn.datasets.user.delimited import parse_delimited
from pgnn.datasets.user.table import TEXT, Column, Table
from pgnn.datasets.wording import quote
from pgnn.errors import InputError

MEMORY_A_BYTE = 8
"""Text is held several times over, in bytes, as a string and as cells, while it is parsed."""
NO_NAME = "__index_level_0__"
OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    **{b"\x80" + bytes([protocol]): "a pickle, which is never loaded" for protocol in range(2, 6)},
}


def read_table(file: str | Path) -> Table:
    """Read CSV, TSV and the like, gzipped or not, or Parquet."""
    path = Path(str(file)).expanduser()
    try:
        with path.open("rb") as stream:
            magic = stream.read(4)
        require_within_limits(path, bytes=path.stat().st_size)
        if magic == b"PAR1":
            return _read_parquet(path)
        for start, kind in OTHER_FORMATS.items():
            if magic.startswith(start):
                raise InputError(f"{path} is {kind}. Save the table as CSV or Parquet.")
        require_memory(f"Reading {path}", MEMORY_A_BYTE * path.stat().st_size)
        content = _gunzip(path) if magic.startswith(b"\x1f\x8b") else path.read_bytes()
        return parse_delimited(content, path)
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"Cannot read {path}: {reason}.") from error


def _gunzip(path: Path) -> bytes:
    """Measure the content before keeping any, as a small file can hold more than the memory."""
    with gzip.open(path) as stream:
        while stream.read(2**22):
            require_within_limits(f"The start of {path}, unpacked,", bytes=stream.tell())
            require_memory(f"Reading just the start of {path}", MEMORY_A_BYTE * stream.tell())
        stream.seek(0)
        return stream.read()


def _read_parquet(path: Path) -> Table:
    with pq.ParquetFile(path) as file:
        layout = file.metadata
        require_within_limits(path, columns=layout.num_columns)
        groups = (layout.row_group(group) for group in range(layout.num_row_groups))
        chunks = (group.column(column) for group in groups for column in range(group.num_columns))
        require_room(path, values=sum(chunk.num_values for chunk in chunks))
        content = _index_first(file.read())
    rows = np.arange(1, content.num_rows + 1)
    columns = [
        Column(name, cells, path, rows)
        for title, values in zip(content.column_names, content.columns, strict=True)
        for name, cells in _as_text(title, values.combine_chunks(), path)
    ]
    return Table(path, columns, headed=True)


def _index_first(content: pa.Table) -> pa.Table:
    """pandas stores a frame's index last. Unless it is mere row numbers, it is the id."""
    index = (content.schema.pandas_metadata or {}).get("index_columns", [])
    for field in reversed(content.schema):
        if field.name in index and (field.name != NO_NAME or not pa.types.is_integer(field.type)):
            content = content.drop_columns(field.name).add_column(0, field, content[field.name])
    return content


def _as_text(name: str, values: pa.Array, path: Path) -> Iterator[tuple[str, pa.Array]]:
    """The cells that the column would have in a CSV file. Vectors become one column an entry."""
    try:
        if isinstance(values, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
            for entry in range(pc.max(pc.list_value_length(values)).as_py() or 0):
                yield from _as_text(f"{name}[{entry}]", pc.list_element(values, entry), path)
            return
        if pa.types.is_floating(values.type):
            values = pc.if_else(pc.is_nan(values), None, values)
        cells = pc.utf8_trim_whitespace(values.cast(TEXT)).fill_null("")
    except pa.ArrowException as error:
        raise InputError(
            f"{path}: column {quote(name)} holds {values.type}, which is not text, numbers or "
            "vectors of one length. Save the table without it."
        ) from error
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pa.array([unicodedata.normalize("NFC", cell) for cell in cells.to_pylist()], TEXT)
    yield ("" if name == NO_NAME else name.strip()), cells
