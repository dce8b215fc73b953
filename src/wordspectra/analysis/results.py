"""What the results of these commands have in common: a tidy table, a figure, and lines to print."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Unpack

from wordspectra.formats.results import as_frame, write_table
from wordspectra.runtime.outputs import Kind, Output, PathLike

if TYPE_CHECKING:
    import polars as pl

    from wordspectra.analysis.reports.figures import Labels
    from wordspectra.corpus.encoded import Corpus

Table = dict[str, list[Any]]


class Sources(NamedTuple):
    """The files that a result comes from, and the permission bits that all of them have."""

    paths: Sequence[PathLike]
    mode: int = 0o777

    @classmethod
    def of(cls, corpus: "Corpus") -> Sources:
        return cls([source.name for source in corpus.sources], corpus.mode)

    def output(self, path: PathLike, force: bool) -> Output:
        """Never over a source, and no more readable than the least readable of them."""
        return Output(path, self.paths, force, self.mode)


class Result(ABC):
    TABLE: ClassVar[Kind]
    sources: Sources

    @abstractmethod
    def table(self) -> Table:
        """The tidy table, as a list for each column. `pandas.DataFrame` takes it as it is."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def lines(self) -> list[str]:
        """What the command prints."""

    @abstractmethod
    def plot(self, path: PathLike, *, force: bool = False, **labels: Unpack["Labels"]) -> None:
        """Draw the figure to a .png, .svg or .pdf file."""

    def to_frame(self) -> "pl.DataFrame":
        """The tidy table, as a polars data frame."""
        return as_frame(self.table())

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the tidy table to a .csv, .tsv or .parquet file."""
        write_table(self.sources.output(path, force), self.TABLE, self._tables())

    def json_pieces(self) -> Iterator[str]:
        """`to_dict` as JSON, a piece at a time."""
        yield json.dumps(self.to_dict(), allow_nan=False)

    def _tables(self) -> Iterator[Table]:
        yield self.table()


def columns_of(rows: Iterable[Sequence[Any]], names: Sequence[str]) -> Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    return dict(zip(names, map(list, columns), strict=True))


def rounded(fields: dict[str, Any]) -> dict[str, Any]:
    """To four significant digits, which is more than any of these estimates has."""
    return {name: float(f"{x:.4g}") if isinstance(x, float) else x for name, x in fields.items()}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def interval_text(low: float | None, high: float | None, digits: int = 2) -> str:
    return "" if low is None or high is None else f"{low:.{digits}f} to {high:.{digits}f}"


def chance_text(chance: float) -> str:
    return f"{chance:.3f}" if chance >= 0.001 else "<0.001"


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Rows of cells as lines. `sides` has < or > for each column."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        padding = " " * (width - cell_len(cell))
        return cell + padding if side == "<" else padding + cell

    return ["  ".join(map(padded, row, widths, sides, strict=False)).rstrip() for row in rows]
