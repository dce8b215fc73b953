"""The command on other systems, and with its streams closed, full or hung up."""

import os
import platform
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest

COMMAND = [sys.executable, "-m", "wordspectra"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


@pytest.fixture
def words(tmp_path):
    (path := tmp_path / "v.txt").write_text("a 1 0\nмир 1 1\n", "utf-8")
    return path


def redirected(redirection, *arguments):
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *arguments]
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    return subprocess.run(shell, capture_output=True, text=True, env=buffered)


def test_redirected_output_is_utf8_whatever_the_code_page(cli, words):
    windows = {"PYTHONIOENCODING": "cp1252"}
    assert "мир" in cli("nearest", words, "a", env=windows).stdout
    assert "миръ" in cli("nearest", words, "миръ", env=windows, fails=True).stderr


@posix
def test_closed_streams(words, tmp_path):
    result = redirected(">&- <&-", "nearest", words, "a")
    assert (result.returncode, result.stderr) == (0, "")
    result = redirected("2>&-", "convert", words, tmp_path / "v.vec")
    assert (result.returncode, result.stdout) == (0, "")
    assert (tmp_path / "v.vec").read_text("utf-8").startswith("2 2\na 1.0 0.0")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_line(words):
    result = redirected(">/dev/full", "nearest", words, "a")
    assert result.returncode == 1
    assert result.stderr.splitlines() == ["wordspectra: No space left on device"]


@posix
@pytest.mark.parametrize(("disposition", "status"), [("SIG_DFL", 129), ("SIG_IGN", 0)])
def test_a_hangup_while_writing_leaves_no_part_file(words, tmp_path, disposition, status):
    script = (
        "import os, signal; from wordspectra.cli import main;"
        f"signal.signal(signal.SIGHUP, signal.{disposition});"
        f"os.fsync = lambda _: signal.raise_signal({signal.SIGHUP}); main()"
    )
    command = [sys.executable, "-c", script, "convert", words, tmp_path / "v.vec"]
    assert subprocess.run(command, capture_output=True).returncode == status
    assert {path.name for path in tmp_path.iterdir()} - {"v.txt"} == (
        set() if status else {"v.vec"}
    )


def test_beside_a_users_own_tokenize(cli, words, tmp_path):
    (tmp_path / "tokenize.py").write_text("raise SystemExit('the wrong tokenize')")
    assert "мир" in cli("nearest", words, "a", cwd=tmp_path).stdout


def test_without_the_compiler_the_message_says_so(cli, text, tmp_path):
    off = {"NUMBA_DISABLE_JIT": "1"}
    result = cli("train", text, "-o", tmp_path / "v.txt", env=off, fails=True)
    assert "unset NUMBA_DISABLE_JIT" in result.stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="for x86")
def test_on_x86_without_avx2(words, monkeypatch):
    monkeypatch.delenv("OPENBLAS_CORETYPE", raising=False)  # it would name the real processor
    assert find_spec("_polars_runtime_compat")
    if not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-x86_64")
    old_machine = ["qemu-x86_64", "-cpu", "Nehalem", *COMMAND, "convert", words, f"{words}.vec"]
    subprocess.run(old_machine, check=True, capture_output=True)
    assert words.with_name("v.txt.vec").read_text("utf-8") == "2 2\na 1.0 0.0\nмир 1.0 1.0\n"
