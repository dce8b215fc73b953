import re
from pathlib import Path

import pytest

import wordspectra
from wordspectra import WordspectraError


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("lower --dim or --min-count, or", "lower dim or min_count, or"),
        ("or give --force", "or give force=True"),
        ("(--no-paragraphs)", "(paragraphs=False)"),
        ("read those with --limit 12.", "read those with limit=12."),
        ("--memory 2GB is too small", "memory 2GB is too small"),
        ("the file's --include '*.txt' isn't", "the file's include='*.txt' isn't"),
        ("give --on a larger set", "give `on` a larger set"),
    ],
)
def test_options_are_spelt_as_python_takes_them(written, in_python):
    assert str(WordspectraError(written)) == in_python


@pytest.mark.parametrize(
    "message",
    [
        "cannot read --no-such: no such file",
        "not writing report --final version.txt",
        "cannot read notes --dim.txt or old --top/a",
        "the word '--min-count' or \"it's --force\" is unknown",
        "run `wordspectra info --limit 3`",
    ],
)
def test_users_text_and_quoted_commands_are_left_alone(message):
    assert str(WordspectraError(message)) == message


def test_every_option_that_the_library_names_is_respelt():
    source = Path(wordspectra.__file__).parent
    files = [path for path in source.rglob("*.py") if path.parent.name != "cli"]
    text = "".join(path.read_text("utf-8") for path in files if path.name != "errors.py")
    outside_commands = re.sub("`[^`]*`", "", text)
    named = set(re.findall(r"(?<=[\s\"(])--[a-z][a-z-]+", outside_commands)) - {"--help", "--json"}
    assert {option for option in named if str(WordspectraError(option)) == option} == set()


def test_a_warning_points_at_the_users_line(tmp_path):
    (tmp_path / "v.txt").write_text("a 1 0\na 0 1\n")
    with pytest.warns(wordspectra.WordspectraWarning) as caught:
        wordspectra.load(tmp_path / "v.txt")
    assert caught[0].filename == __file__
