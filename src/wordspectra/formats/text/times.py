"""Numbers, dates and times as people write them, in a form that sorts."""

import polars as pl

from wordspectra.errors import WordspectraError

_YEAR_FIRST = ("%Y-%m-%d", "%Y-%m")
_YEAR_LAST = ("%d-%m-{}", "%m-%d-{}", "%d-%B-{}", "%d %B {}", "%B %d {}", "%B %d, {}")
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f%#z", "%H:%M%#z", "%I:%M:%S%.f%p", "%I:%M%p")


def sortable(values: pl.Series, name: str) -> pl.Series:
    """Strings as numbers or as moments. `name` is for the message.

    Raises:
        WordspectraError: If one is neither, or the order depends on whether day or month is first.
    """
    for number in (pl.Int64, pl.Float64):  # a float would round a time in nanoseconds
        numbers = values.str.replace(r"^(-?\d+),(\d{1,2}|\d{4,})$", "$1.$2").cast(
            number, strict=False
        )
        if not numbers.null_count():
            return numbers
    distinct = values.unique(maintain_order=True)
    readings = _readings(_tidied(distinct))
    whole = [moments for moments in readings if not moments.null_count()]
    if not whole:
        closest = min([numbers.gather(values.arg_unique()), *readings], key=pl.Series.null_count)
        raise WordspectraError(
            f"{name} holds {distinct.filter(closest.is_null())[0]!r}, which is not a number, or a "
            "date like the others: write each as 2024-01-31 09:30:00, or as a number"
        )
    ranks = [moments.rank("dense") for moments in whole]
    if not all(map(ranks[0].equals, ranks)):
        raise WordspectraError(
            f"{name} holds dates such as {distinct[0]!r}, which may have the day or the month "
            "first: write them as 2024-01-31"
        )
    return values.replace_strict(distinct, ranks[0])


def _tidied(values: pl.Series) -> pl.Series:
    """With hyphens within the date, a space after it, and none within the time."""
    return (
        values.str.replace(r"^(\d+)[./] ?(\w+)[./] ?(\d+)", "$1-$2-$3")
        .str.replace(r"^(\S+-\d+)(?:T|, ?|:)(\d)", "$1 $2")
        .str.replace(r" ?(?:Z|UTC|GMT)$", "+00")
        .str.replace(r"(:\d\d(?:\.\d+)?) ([-+]\d|[AaPp][Mm])", "$1$2")
        .str.replace(r"^(\d\d?:\d\d)", "2000-01-01 $1")
    )


def _readings(values: pl.Series) -> list[pl.Series]:
    """The moments by each way of writing a date that fits the first value; null where it fails."""
    dates = list(_YEAR_FIRST)
    if not values.head(1).str.contains(r"^\d{4}-").any():
        year = "%Y" if values.head(1).str.contains(r"[- ]\d{4}( |$)").any() else "%y"
        dates = [date.format(year) for date in _YEAR_LAST]
    return [_moments(values, d) for d in dates if not _moments(values.head(1), d).null_count()]


def _moments(values: pl.Series, date: str) -> pl.Series:
    """Spreadsheets leave out a time of midnight, so the way of writing the time may vary."""
    moments = pl.Series([None], dtype=pl.Datetime("us", "UTC")).new_from_index(0, len(values))
    for form in (*(f"{date} {clock}" for clock in _CLOCKS), date):
        parsed = values.str.to_datetime(form, time_unit="us", time_zone="UTC", strict=False)
        moments = moments.fill_null(parsed)
        if not moments.null_count():
            break
    return moments
