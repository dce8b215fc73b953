"""The package works away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_and_runs_the_demo(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = [path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts]
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= packed

    result = subprocess.run(
        [sys.executable, "-m", "wordspectra", "demo", "-o", "demo.safetensors"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stderr.count("Compiling") == 1  # and so it ran the fresh copy
    neighbours = next(line for line in result.stdout.splitlines() if line.startswith("  largest"))
    assert "smallest" in neighbours
    assert "Try next" in result.stdout


def test_help_and_queries_load_no_compiler(tmp_path):
    (tmp_path / "v.txt").write_text("a 1 0\nb 1 1\n")
    for arguments in (["--help"], ["train", "--help"], ["nearest", tmp_path / "v.txt", "a"]):
        command = [sys.executable, "-X", "importtime", "-m", "wordspectra", *arguments]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert "cyclopts" in modules
        assert not modules & {"numba", "scipy", "torch"}
