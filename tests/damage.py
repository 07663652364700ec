"""Seeded ways to spoil a file. With PGNN_TEST_ROUNDS=20, the tests try 20 times as many."""

import copy
import os

ROUNDS = int(os.environ.get("PGNN_TEST_ROUNDS", "1"))
STRAY_BYTES = [
    *(character.encode() for character in '\0\n\r\t ",;:-#[{<\\é'),
    *(b"\xff", b"${x}", b"nan", b"1e999", b"9" * 30, b"\xef\xbb\xbf"),
]
ODD_VALUES = [None, True, -1, 0, 1.5, 10**30, float("nan"), "", "x", "${x}", [], [1], {}, {"x": 1}]


def garbled(content, random):
    """The bytes after one slip: cut short, or with a piece lost, doubled, changed or added."""
    at = random.randrange(len(content))
    start, piece, end = content[:at], content[at : at + 20], content[at + 20 :]
    stray = random.choice(STRAY_BYTES)
    return start + random.choice(
        [
            b"",
            end,
            piece + piece + end,
            random.randbytes(1) + piece[1:] + end,
            stray + piece[len(stray) :] + end,
            stray + piece + end,
        ]
    )


def altered(tree, random):
    """Nested dicts and lists, with one entry gone or holding something else."""
    holder = tree = copy.deepcopy(tree)
    while True:
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.8):
            break
        holder = holder[key]
    if random.random() < 0.25:
        del holder[key]
    else:
        holder[key] = random.choice(ODD_VALUES)
    return tree
