"""Numbers, dates and times as people write them, in a form that sorts."""

from collections.abc import Iterator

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
    readings = []
    for reading in _readings(values):
        # A float would round a time in nanoseconds, so whole numbers end the search.
        if reading.dtype.is_numeric() and not reading.null_count():
            return reading
        readings.append(reading)
    whole = [moments for moments in readings if not moments.null_count()]
    if not whole:
        closest = min(readings, key=pl.Series.null_count, default=None)
        odd = values[0] if closest is None else values.filter(closest.is_null())[0]
        raise WordspectraError(
            f"{name} holds {odd!r}, which is not a number, or a date like the others: "
            "write each as 2024-01-31 09:30:00, or as a number"
        )
    if not all(whole[0].rank("dense").equals(other.rank("dense")) for other in whole[1:]):
        raise WordspectraError(
            f"{name} holds dates such as {values[0]!r}, which may have the day or the month "
            "first: write them as 2024-01-31"
        )
    return whole[0]


def _readings(values: pl.Series) -> Iterator[pl.Series]:
    """The values in each way of reading them that fits the first; null where it fails."""
    if values.head(1).str.contains(r"^[-+]?[\d.,]+(e[-+]?\d+)?$").any():
        yield values.cast(pl.Int64, strict=False)
        decimal = values.str.replace(r",(\d{1,2}|\d{4,})$", ".$1")  # 1,500 may mean either
        yield decimal.cast(pl.Float64, strict=False)
    values = _tidied(values)
    dates = list(_YEAR_FIRST)
    if not values.head(1).str.contains(r"^\d{4}-").any():
        year = "%Y" if values.head(1).str.contains(r"[- ]\d{4}( |$)").any() else "%y"
        dates = [date.format(year) for date in _YEAR_LAST]
    yield from (_moments(values, d) for d in dates if not _moments(values.head(1), d).null_count())


def _tidied(values: pl.Series) -> pl.Series:
    """With hyphens within the date, a space after it, and none within the time."""
    return (
        values.str.replace(r"^(\d+)[./] ?(\w+)[./] ?(\d+)", "$1-$2-$3")
        .str.replace(r"^(\S+-\d+)(?:T|, ?|:)(\d)", "$1 $2")
        .str.replace(r" ?(?:Z|UTC|GMT)$", "+00")
        .str.replace(r"(:\d\d(?:\.\d+)?) ([-+]\d|[AaPp][Mm])", "$1$2")
        .str.replace(r"^(\d\d?:\d\d)", "2000-01-01 $1")
    )


def _moments(values: pl.Series, date: str) -> pl.Series:
    """Spreadsheets leave out a time of midnight, so the way of writing the time may vary."""
    moments = pl.Series([None], dtype=pl.Datetime("us", "UTC")).new_from_index(0, len(values))
    for form in (*(f"{date} {clock}" for clock in _CLOCKS), date):
        parsed = values.str.to_datetime(
            form, time_unit="us", time_zone="UTC", strict=False, cache=False
        )
        moments = moments.fill_null(parsed)
        if not moments.null_count():
            break
    return moments
