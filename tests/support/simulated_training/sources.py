"""Looks up the constants, functions and lines of the sample's program, which is read but never run."""

import ast
import functools
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parents[3] / "resources/samples/simulated-gpu-training"
MODULE = "<module>"


class Place(NamedTuple):
    file: str
    line: int
    function: str
    text: str


@functools.cache
def _text_of(file: str) -> str:
    return (FOLDER / file).read_text(encoding="utf-8")


def constant(file: str, name: str) -> int:
    for statement in ast.parse(_text_of(file)).body:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name:
            return int(ast.literal_eval(statement.value))
    raise LookupError(f"{file} does not set {name}")


@functools.cache
def places_of(file: str, function: str) -> list[Place]:
    """Returns all the lines of a function, which is named as in `main`, `Block.forward` or `<module>`."""
    lines = _text_of(file).splitlines()
    numbers = range(1, len(lines) + 1)
    body = ast.parse(_text_of(file)).body
    parts = function.split(".")
    if function != MODULE:
        for part in parts:
            [found] = [each for each in body if isinstance(each, (ast.ClassDef, ast.FunctionDef)) and each.name == part]
            body = found.body
            numbers = range(found.lineno, (found.end_lineno or found.lineno) + 1)
    return [Place(file, number, parts[-1], lines[number - 1].strip()) for number in numbers]


def place_with(places: list[Place], fragment: str) -> Place:
    """Returns the last of the places whose text holds the fragment."""
    for place in reversed(places):
        if fragment in place.text:
            return place
    raise LookupError(f"{places[0].function} in {places[0].file} has no line with {fragment!r}")
