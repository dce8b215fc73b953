"""Every example in the manual runs, and every link in it leads somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

import wordspectra as ws
from wordspectra.cli import _app
from wordspectra.cli.demo_corpus import docstring_paragraphs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples take for granted."""
    folder = tmp_path_factory.mktemp("examples")
    corpus = folder / "corpus.txt"
    corpus.write_text("\n".join(islice(docstring_paragraphs(), 10_000)), encoding="utf-8")
    vectors = ws.train(corpus, dim=50)
    vectors.save(folder / "vectors.safetensors")
    vectors.save(folder / "vectors.txt")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, files, tmp_path, monkeypatch):
    """`python` and `sh` blocks run in order. `console` blocks need large data, and are parsed."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            result = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True)
            assert result.returncode == 0, result.stderr.decode()
        elif language == "console":
            for command in re.findall(r"^\$ wordspectra (.*)", code.replace("\\\n", ""), re.M):
                _app().parse_args(shlex.split(command, comments=True), exit_on_error=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
