"""Cutting raw text as treebanks do: punctuation kept, compounds whole, clitics apart.

Other programs' vectors, such as GloVe's, were made from text that was cut in this way.
"""

from collections.abc import Callable, Container, Iterator

import regex

from wordspectra.tokens import Tokenizer

Span = tuple[int, int]
CLITICS = ("'s", "n't")  # vectors that hold these were made from text with clitics apart
CLITIC = r"n['’]t|['’](?:s|m|d|re|ve|ll)"

_TOKEN = regex.compile(
    r"""https?://\S*[\w/]
    | (?:\p{L}\.){2,}+(?!\w)                                 # U.S.
    | [@\#]?\w++(?:(?:[-&.'’\xad]|(?<=\d)[,:/](?=\d))\w++)*+  # one word, or several joined
    | \.{2,} | -{2,} | (?!\s)\X""",
    regex.VERBOSE,
)
_LAST_CLITIC = regex.compile(rf"(?r)(?<=\w)(?:{CLITIC})\Z", regex.IGNORECASE)
_INITIAL = regex.compile(r"\p{Lu}\.")


def token_spans(text: str, *, clitics: bool, abbreviations: Container[str] = ()) -> Iterator[Span]:
    """The character offsets of each token. Initials and `abbreviations` keep their full stop."""
    end = 0
    while match := _TOKEN.search(text, end, concurrent=False):
        start, end = match.span()
        dotted = text[start : end + 1]
        if dotted.endswith(".") and (dotted in abbreviations or _INITIAL.fullmatch(dotted)):
            end = start + len(dotted)
        elif clitics and (clitic := _LAST_CLITIC.match(match[0], concurrent=False)):
            yield start, start + clitic.start()
            start += clitic.start()
        yield start, end


def treebank_tokens(
    chunk: str, is_known: Callable[[str], bool], tokenizer: Tokenizer, *, clitics: bool
) -> list[str]:
    """The tokens of text with no white space. One that is not known is cut into its words."""
    tokens: list[str] = []
    for start, end in token_spans(chunk, clitics=clitics):
        token = chunk[start:end]
        tokens += [token] if is_known(token) else tokenizer.pattern.findall(token, concurrent=False)
    return tokens
