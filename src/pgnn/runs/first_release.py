"""The code hashes of pgnn 0.1, which are revision 1 of everything under other names.

That release hashed the syntax trees of its own modules together with the user's, and torch's
version. To tell whether the user's part is unchanged, its hash has to be taken again, so
`first_release.json.xz` keeps the text of those modules. It is never imported.
"""

import json
import lzma
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import product

from pgnn.records.record import digest
from pgnn.runs.own_code import Source, closure, read_own

HASHES = {
    "APPNP": "97835bc02c977d4d",
    "ChebNet": "bde08ea72f74a3b2",
    "DGI": "dc0a7ccdc27fe028",
    "GAT": "759b1475ca6d8543",
    "GCN": "c3dec9d11d52ba72",
    "GCNII": "437c7620c4d947b9",
    "GIN": "7bca79e034a5b06a",
    "GIND": "738cb8a043f0165d",
    "GRAND": "cbc494952e19e723",
    "JKNet": "b482a7330c7ebc49",
    "MLP": "e80aef835ac9e0a2",
    "PDEGCN": "afb578bc6d2fce02",
    "PGNN": "7825f0fc5393025a",
    "PGNNLite": "929cd014016715aa",
    "PGNNLiteral": "077f28b897d1ba8a",
    "SGC": "67adebb1978cb2d5",
}
"""With the pinned versions. New runs still take these, so they pool with the published ones."""

TORCH_VERSIONS = [f"2.{minor}.{patch}" for minor, patch in product(range(6, 17), range(3))]


def hashes(modules: Iterable[str], projects: set[str], libraries: dict[str, str]) -> set[str]:
    """What that release made of these modules, under each version of torch that it accepted."""
    found = closure(["pgnn.training.fit", *modules], {"pgnn", *projects}, _read)
    found |= libraries | {"pgnn": ""} if "pgnn" in found else libraries
    return {digest(found)} | {digest(found | {"torch": version}) for version in TORCH_VERSIONS}


def _read(module: str) -> Source | None:
    path = module.replace(".", "/")
    for name, is_package in ((f"{path}.py", False), (f"{path}/__init__.py", True)):
        if name in _snapshot():
            return _snapshot()[name], is_package
    return read_own(module)


@cache
def _snapshot() -> dict[str, str]:
    return json.loads(lzma.decompress((files(__package__) / "first_release.json.xz").read_bytes()))
