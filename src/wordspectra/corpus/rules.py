"""The parts of one corpus must have been read in one way."""

from dataclasses import replace

from wordspectra.errors import WordspectraError
from wordspectra.options import Options, Words, only
from wordspectra.tokens import Tokenizer


def choose_tokenizer(options: Options, saved: list[Tokenizer], already_cut: bool) -> Tokenizer:
    """The rules that were asked for, which must be those of any text that is encoded already."""
    given = only(Words, options)
    if not saved:
        as_given = already_cut or given.get("pretokenized", False)
        rules = Tokenizer(**{"lowercase": not as_given, **given, "pretokenized": as_given})
        return replace(rules, custom=options.get("tokenizer") is not None)
    rules = replace(saved[0], **given)
    for earlier in saved:
        if earlier != rules:
            raise WordspectraError(
                f"a corpus was encoded with {earlier}, and cannot be read with {rules}: "
                "drop the option, or encode the text again"
            )
    return rules


def mixed_tokens(one: str, other: str) -> WordspectraError:
    return WordspectraError(
        f"of {one} and {other}, one holds lists of tokens and one holds text: read them apart, "
        "or give --pretokenized"
    )


def mixed_baskets(one: str, other: str) -> WordspectraError:
    return WordspectraError(
        f"of {one} and {other}, only one is read as baskets: read them apart, or give the same "
        "--separator or --group-by for both"
    )
