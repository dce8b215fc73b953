"""English that is already on the machine: the docstrings of Python and of our dependencies."""

import re
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

_PACKAGES = ("numpy", "scipy", "numba", "polars", "rich", "flask", "werkzeug", "requests")
_LEFT_OUT = {"site-packages", "dist-packages", "test", "tests"}
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_PROSE_WORD = re.compile(r"\b[A-Za-z][a-z]+[,.]?(?=\s|$)")


def docstring_paragraphs() -> Iterator[str]:
    """Each distinct paragraph of prose, on one line."""
    specs = filter(None, map(find_spec, _PACKAGES))
    folders = [Path(sysconfig.get_path("stdlib")), *(Path(str(s.origin)).parent for s in specs)]
    seen = set()
    for file in (file for folder in folders for file in _source_files(folder)):
        for docstring in _DOCSTRING.findall(file.read_text("utf-8", "replace")):
            for paragraph in re.split(r"\n\s*\n", docstring):
                words = paragraph.split()
                line = " ".join(words)
                if len(_PROSE_WORD.findall(line)) > 0.6 * len(words) and line not in seen:
                    seen.add(line)
                    yield line


def _source_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py":
            yield path
        elif path.is_dir() and path.name not in _LEFT_OUT:
            yield from _source_files(path)
