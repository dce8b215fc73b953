"""Words on an axis: in a panel's corpus, or failing that in its vectors."""

from collections.abc import Sequence

from wordspectra.analysis.axes import axis
from wordspectra.explorer.panels import Json, Panel
from wordspectra.explorer.takeaway import as_columns, table_texts, with_table


def placed(panel: Panel, words: str, poles: Sequence[str], grouping: Sequence[str | None]) -> Json:
    source = panel.questions.study(*grouping) if panel.questions else panel.vectors
    answer = with_table(axis(source, words, poles=poles))
    return {**answer, "difference_table": table_texts(as_columns(answer["differences"]))}
