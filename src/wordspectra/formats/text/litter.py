"""Files that systems, editors and jobs leave among people's own."""

import fnmatch
import re

_PATTERNS = (
    # macOS, Windows, Linux and network drives
    *(".DS_Store", "._*", "__MACOSX", "Icon\r", "lost+found", "@eaDir"),
    *("Thumbs.db", "ehthumbs*.db", "desktop.ini", "$RECYCLE.BIN", "*:Zone.Identifier"),
    # editors, and downloads that did not finish
    *("*~", "~$*", "#*#", "*.bak", "*.swp", "*.tmp", "*.part", "*.crdownload"),
    # Hadoop, Spark, Slurm and Python
    *("_SUCCESS", "_temporary", "_metadata", "_common_metadata", "_committed_*", "_started_*"),
    *("_delta_log", "_spark_metadata", "*.crc", "nohup.out", "slurm-*.out", "__pycache__"),
)
_LITTER = re.compile("|".join(map(fnmatch.translate, _PATTERNS)), re.IGNORECASE)


def is_system_file(name: str) -> bool:
    """Whether the name of one file or folder is that of something that nobody wrote."""
    return bool(_LITTER.match(name))


def is_litter(relative: str) -> bool:
    """Whether a path within a folder or an archive is hidden, or is a system's own."""
    parts = (part for part in relative.split("/") if part not in (".", ".."))
    return any(part.startswith(".") or is_system_file(part) for part in parts)
