"""The examples in the README and docs, as things to run."""

import re
from typing import NamedTuple

from helpers.common import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Block(NamedTuple):
    language: str
    name: str
    text: str


def blocks(page):
    """A YAML block names its file in a first comment, and a CSV block after its language."""
    for language, name, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S):
        if language == "yaml":
            name = text.split("\n")[0].removeprefix("# ")
        yield Block(language, name, text)


def commands(block):
    """Each command of a console block, with what it should print."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.M)
