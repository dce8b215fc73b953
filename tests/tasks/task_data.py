"""Small made-up tasks, whose test sets can be solved only through the vectors."""

import numpy as np

import wordspectra as ws

GROUP_SIZE, SEEN = 30, 20
GROUPS = ("person", "place", "happy", "sad", "angry", "plain")
MOODS = ("happy", "sad", "angry")


def group(name):
    return [name + a + b for a in "abcdef" for b in "uvwxy"]


def make_vectors(dim=12, **options):
    """Each group of words is a cluster."""
    random = np.random.default_rng(0)
    centres = np.repeat(random.normal(size=(len(GROUPS), dim)), GROUP_SIZE, axis=0)
    matrix = centres + 0.25 * random.normal(size=centres.shape)
    words = [word for name in GROUPS for word in group(name)]
    return ws.Embeddings(words, matrix.astype(np.float32), **options)


def _picker(seed, unseen):
    random = np.random.default_rng(seed)
    part = slice(SEEN, None) if unseen else slice(SEEN)
    return random, lambda name, count: random.choice(group(name)[part], count).tolist()


def tagged(count, seed=0, unseen=False):
    """(tokens, IOB2 tags) pairs. With `unseen`, of words that the others never use."""
    random, pick = _picker(seed, unseen)
    sentences = []
    for _ in range(count):
        tokens, tags = [], []
        for name, kind in random.permutation([("person", "PER"), ("place", "LOC")]):
            plain, entity = pick("plain", random.integers(1, 3)), pick(name, random.integers(1, 3))
            tokens += plain + [word.title() for word in entity]
            tags += ["O"] * len(plain) + [f"B-{kind}"] + [f"I-{kind}"] * (len(entity) - 1)
        sentences.append(([*tokens, "."], [*tags, "O"]))
    return sentences


def labelled(count, seed=0, unseen=False):
    """(text, label) pairs in three classes."""
    random, pick = _picker(seed, unseen)
    moods = [MOODS[number % 3] for number in range(count)]
    return [(" ".join(random.permutation(pick("plain", 6) + pick(m, 3))), m) for m in moods]


def write_conll(path, sentences):
    blocks = ("".join(f"{w} {t}\n" for w, t in zip(*pair, strict=True)) for pair in sentences)
    path.write_text("-DOCSTART- O\n\n" + "\n".join(blocks))
    return path


def write_tsv(path, pairs):
    path.write_text("".join(f"{label}\t{text}\n" for text, label in pairs))
    return path
