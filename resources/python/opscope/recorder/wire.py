"""Reads and writes protobuf's fields. The program's environment need not have the protobuf package."""

from __future__ import annotations

from typing import Iterator


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(encoded) + bytes([number])


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode(errors="replace") if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def _read_varint(message: memoryview, at: int) -> tuple[int, int]:
    """Returns the number at `at`, and the position after it."""
    number = shift = 0
    while True:
        number |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if message[at - 1] < 0x80:
            return number, at


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    at = 0
    while at < len(message):
        tag, at = _read_varint(message, at)
        if tag & 7 in (1, 5):
            at += 8 if tag & 7 == 1 else 4
            continue
        value, at = _read_varint(message, at)
        if tag & 7 == 0:
            yield tag >> 3, value
        else:
            yield tag >> 3, message[at:at + value]
            at += value


def parts(message: memoryview, *numbers: int) -> list[memoryview]:
    """Returns the messages or texts that the field numbers lead to, each number within the field before it."""
    found = [message]
    for wanted in numbers:
        found = [value for outer in found for number, value in _fields(outer)
                 if number == wanted and isinstance(value, memoryview)]
    return found


def integer(message: memoryview, wanted: int) -> int:
    return next((value for number, value in _fields(message) if number == wanted and isinstance(value, int)), 0)
