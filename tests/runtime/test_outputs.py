"""The guard itself, on a kind of file made up here."""

import os
import stat

import pytest

from wordspectra import WordspectraError
from wordspectra.runtime.atomic import atomic_folder, atomic_write
from wordspectra.runtime.outputs import Kind, Output, check_outputs

NOTE = Kind("a note", lambda path: path.read_bytes().startswith(b"note"))
NOTES = Kind("a folder of notes", lambda path: NOTE.matches(path / "a"), files=("a", "b"))


def write(path, content=b"note 2", **terms):
    with atomic_write(Output(path, **terms), NOTE) as file:
        file.write(content)


def write_folder(path, content=b"note 2", **terms):
    with atomic_folder(Output(path, **terms), NOTES) as files:
        for file in files:
            file.write(content)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old").write_bytes(b"note 1")
    return path


def refused(path, reason, **terms):
    before = path.read_bytes()
    with pytest.raises(WordspectraError, match=f"{reason}.*force"):
        write(path, **terms)
    assert path.read_bytes() == before
    write(path, force=True, **terms)
    assert path.read_bytes() == b"note 2"


@pytest.mark.parametrize("content", [b"note 1", b""])
def test_an_earlier_result_or_an_empty_file_is_replaced(old, content):
    old.write_bytes(content)
    write(old, inputs=[None, "s3://bucket/old", "simlex999", "\0", old.with_name("absent")])
    assert old.read_bytes() == b"note 2"


def test_another_kind_is_refused(old):
    old.write_text("my thesis")
    refused(old, "is not a note")


def test_a_read_only_file_is_refused(old):
    old.chmod(0o444)
    refused(old, "read-only")


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("written", ["old", "link"])
def test_an_input_is_refused_under_any_name(old, link, written):
    link(old, old.with_name("link"))
    other = {"old": "link", "link": "old"}[written]
    refused(old.with_name(written), "also read", inputs=[old.with_name(other)])


def test_redirected_standard_input_is_an_input(old, monkeypatch):
    with old.open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        refused(old, "standard input", inputs=["-"])


def test_only_what_readers_pass_over_may_join_an_input_folder(tmp_path):
    with pytest.raises(WordspectraError, match="inside the input"):
        write(tmp_path / "new", inputs=[tmp_path])
    with pytest.raises(WordspectraError, match="matches the input"):
        write(tmp_path / "new.csv", inputs=[tmp_path / "*.csv"])
    write(tmp_path / "new.tsv", inputs=[tmp_path / "*.csv"])
    Output(tmp_path / "new", [tmp_path]).check(Kind("a note", NOTE.matches, passed_over=True))


def test_two_outputs_cannot_share_a_file_even_by_force(tmp_path):
    (tmp_path / "link").symlink_to("new")
    outputs = [(tmp_path / "new", NOTE), (None, NOTE), (tmp_path / "link", NOTE)]
    with pytest.raises(WordspectraError, match="two outputs"):
        check_outputs(*outputs, inputs=[], force=True)


def test_what_force_cannot_get_past(tmp_path):
    (tmp_path / "loop").symlink_to("loop/loop")
    for name, reason in [(".", "a folder"), ("absent/new", "create the folder"), ("loop", "")]:
        with pytest.raises(WordspectraError, match=f"cannot write.*{reason}"):
            write(tmp_path / name, force=True)


def test_a_failure_leaves_what_was_there(old):
    for failing in (lambda: write(old, "not bytes"), lambda: write_folder(old.parent / "f", "")):
        with pytest.raises(TypeError):
            failing()
    assert [(path, path.read_bytes()) for path in old.parent.iterdir()] == [(old, b"note 1")]


def test_permissions_are_kept_and_can_be_narrowed(old):
    old.chmod(0o664)
    write(old)
    assert mode(old) == 0o664
    for path in (old, old.with_name("new")):
        write(path, mode=0o600)
        assert mode(path) == 0o600


def test_folders_follow_the_same_rules(tmp_path):
    folder = tmp_path / "export"
    write_folder(folder, b"note 1")
    write_folder(folder)
    for inputs in ([folder], [folder / "b"]):
        with pytest.raises(WordspectraError, match="force"):
            write_folder(folder, b"note 3", inputs=inputs)
    (folder / "b").unlink()
    with pytest.raises(WordspectraError, match="not a folder of notes"):
        write_folder(folder, b"note 3")
    assert (folder / "a").read_bytes() == b"note 2"
