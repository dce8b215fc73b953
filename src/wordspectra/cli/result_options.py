"""How `concordance`, `why`, `compare` and `axis` give their results."""

import sys
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from wordspectra.cli.output import Force, note, show
from wordspectra.errors import WordspectraError

if TYPE_CHECKING:
    from wordspectra.analysis.results import Result
    from wordspectra.runtime.outputs import Kind


@Parameter(name="*", group="Results")
@dataclass(frozen=True)
class Results:
    """Parameters
    ----------
    json
        Print JSON.
    output
        Write the result as a table, to a .csv, .tsv or .parquet file.
    figure
        Draw the result, to a .png, .svg or .pdf file.
    title
        The figure's title.
    xlabel
        The label of its horizontal axis.
    ylabel
        The label of its vertical axis.
    group_labels
        A name for each of its groups, in order, with commas between.
    """

    json: bool = False
    output: Annotated[str | None, Parameter(alias="-o")] = None
    figure: str | None = None
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    group_labels: str | None = None
    force: Force = False

    @property
    def labels(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("title", "xlabel", "ylabel", "group_labels")}

    def check(self, kind: "Kind", inputs: list[Any], *others: tuple[str, "Kind"]) -> None:
        """Refuse what could not be written, before any work."""
        from wordspectra.formats.figures import FIGURE
        from wordspectra.runtime.outputs import check_outputs

        if not self.figure and any(label is not None for label in self.labels.values()):
            raise WordspectraError("labels are for a figure: name its file with --figure")
        outputs = (self.output, kind), (self.figure, FIGURE), *others
        check_outputs(*outputs, inputs=inputs, force=self.force)

    def give(self, result: "Result") -> None:
        """Write the files. A table takes the place of the printed lines."""
        if self.output:
            result.save(self.output, force=self.force)
        if self.figure:
            result.plot(self.figure, force=self.force, **self.labels)
        if self.json:
            sys.stdout.writelines(chain(result.json_pieces(), "\n"))
        elif not self.output:
            for line in result.lines():
                show(line)
        if written := " and ".join(filter(None, (self.output, self.figure))):
            note(f"Wrote {written}")


PRINTED = Results()


def split_words(arguments: tuple[str, ...], count: int, usage: str) -> tuple[list[str], list[str]]:
    """The paths of a corpus, and the `count` words that follow them."""
    if unknown := [argument for argument in arguments if argument.startswith("--")]:
        raise WordspectraError(f"{unknown[0]} is not an option of this command (see --help)")
    if len(arguments) <= count:
        raise WordspectraError(f"name a corpus and then {usage}")
    return list(arguments[:-count]), list(arguments[-count:])
