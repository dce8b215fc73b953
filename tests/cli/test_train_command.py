import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from texts import topic_lines

import wordspectra as ws


def test_standard_input_gives_what_python_gives(cli, text, tmp_path):
    output = tmp_path / "command.safetensors"
    result = cli("train", "-", "-o", output, "--dim", 8, stdin=text.read_text())
    assert result.stdout == ""
    ws.train(text, dim=8).save(tmp_path / "python.safetensors")
    assert output.read_bytes() == (tmp_path / "python.safetensors").read_bytes()
    assert json.loads(cli("info", output, "--json").stdout)["settings"]["method"] == "spectra"


def test_the_library_is_silent(text, capfd):
    ws.train(text, dim=8)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (["a b c"] * 9, {"dim": 200}, "lower dim or min_count"),
        (["a b c"], {}, "lower min_count"),
        (["a", "b", "c"] * 9, {"dim": 2}, "one word a line"),
        (["a b c"] * 9, {"dim": 3, "contexts": 2}, "raise contexts"),
        (["a b c"] * 9, {"window": 0}, "window must be at least 1"),
        (["a b c"] * 9, {"window": 500}, "window must be at most"),
        (["a b c"] * 9, {"method": "glove"}, "use spectra, hpca, epca"),
        (["a b c"] * 9, {"scratch": "no/such/folder"}, "scratch"),
    ],
)
def test_mistakes_name_the_option(corpus, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.train(corpus, **options)


def test_the_default_dim_shrinks_to_fit_and_says_so():
    with pytest.warns(ws.WordspectraWarning, match="162 words are too few .* dim is 40"):
        assert ws.train(topic_lines(3000, size=20)).dim == 40


def test_repeats_count_once_and_the_account_is_kept():
    lines = topic_lines(1000)
    footer = "subscribe to our newsletter for all the latest stories and special offers today"
    once, often = (ws.train([*lines, *[footer] * n], dim=8) for n in (1, 50))
    assert "newsletter" not in often
    assert often.words == once.words
    assert often.settings["read"]["repeated_lines"] >= 49
    assert "newsletter" in ws.train([*lines, *[footer] * 50], dim=8, method="hpca")


def test_a_bad_output_is_refused_before_the_input_is_read(cli, text, tmp_path):
    for output, message in (("missing/out.txt", "create the folder"), ("out.xyz", "--format")):
        assert message in cli("train", "absent.txt", "-o", tmp_path / output, fails=True).stderr
    assert "it is an input" in cli("train", text, "-o", text, fails=True).stderr


def test_a_text_taken_for_the_output_is_kept(cli, text, tmp_path):
    first = tmp_path / "first.txt"
    first.write_text("The name of the output was forgotten.")
    assert "--force" in cli("train", "-o", first, text, fails=True).stderr
    assert first.read_text() == "The name of the output was forgotten."


def test_progress_shows_on_a_terminal_and_ctrl_c_keeps_the_old_file(text, tmp_path):
    output = tmp_path / "vectors.txt"
    output.write_text("1 2\nold 0.5 0.5\n")
    terminal, its_end = pty.openpty()
    command = [sys.executable, "-m", "wordspectra", "train", "-", "-o", output]
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=its_end,
        env={**os.environ, "TERM": "xterm"},
        # A shell starts a background job with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(its_end)
    with process:
        process.stdin.write(text.read_bytes())
        shown = b""
        while b"B/s" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        process.stdin.close()  # Ctrl-C ends the whole pipeline
        with suppress(OSError):  # a terminal whose program has gone
            while os.read(terminal, 4096):
                pass
    assert process.returncode == 130
    assert b"Reading" in shown
    assert [path.read_text() for path in tmp_path.iterdir()] == ["1 2\nold 0.5 0.5\n"]


def test_infer_prints_neighbours(cli, text, tmp_path):
    vectors = ws.train(text, dim=8)
    vectors.save(tmp_path / "vectors.safetensors")
    first, second = vectors.words[5], vectors.nearest(vectors.words[5])[0].word
    (tmp_path / "new.txt").write_text(f"{first} gizmo {second}\n" * 5)
    result = cli("infer", tmp_path / "vectors.safetensors", "gizmo", "--text", tmp_path / "new.txt")
    expected = vectors.nearest(ws.infer(vectors, "gizmo", tmp_path / "new.txt")["gizmo"])
    assert all(neighbor.word in result.stdout for neighbor in expected)
