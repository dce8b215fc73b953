"""Train wordspectra, gensim and fastText on one corpus, and compare time, memory and scores.

Each is timed as a whole process. wordspectra starts from the raw text; the peers get its tokens
ready-made. Finished peer runs are kept in the work folder and reused.
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure
from measure import WORDSPECTRA, print_table, process_cost

import wordspectra as ws
from wordspectra.evaluation.defaults import SETS
from wordspectra.runtime.atomic import atomic_write
from wordspectra.runtime.threads import thread_count
from wordspectra.tokens import Tokenizer

PEERS = {"cbow": "gensim CBOW", "skipgram": "gensim skip-gram", "fasttext": "fastText"}
USUAL_PEERS = ["cbow-5", "skipgram-5", "skipgram-15", "fasttext-5"]
COLUMNS = {
    "similarity": ("mean",),
    "SimLex": ("simlex999",),
    "SimVerb": ("simverb3500",),
    "Google semantic": ("google", "semantic"),
    "Google syntactic": ("google", "syntactic"),
    "MSR": ("msr",),
}
CHARTED = ("similarity", "Google semantic", "Google syntactic")


def tokenized(args):
    path = args.work / "tokens.txt"
    if not path.exists():
        tokenizer = Tokenizer()
        with args.corpus.open(encoding="utf-8") as lines, atomic_write(path) as file:
            file.writelines(f"{' '.join(tokenizer(line))}\n".encode() for line in lines)
    return path


def shared_options(args):
    return ["--dim", args.dim, "--min-count", args.min_count, "--threads", args.threads]


def run_peer(peer, args):
    system, epochs = peer.split("-")
    record, output = args.work / f"{peer}.json", args.work / f"{peer}.bin"
    if not record.exists():
        print(f"running {peer}", file=sys.stderr)
        script = [sys.executable, Path(__file__).with_name("peers.py"), system, tokenized(args)]
        cost = process_cost(*script, output, "--epochs", epochs, *shared_options(args))
        record.write_text(json.dumps(asdict(cost)))
    name = PEERS[system] + (f", {epochs} epochs" if epochs != "5" else "")
    return name, json.loads(record.read_text()), output


def run_ours(args):
    """The median of three runs, so that neither compiling nor luck counts."""
    output = args.work / "wordspectra.safetensors"
    command = [WORDSPECTRA, "train", args.corpus, "-o", output, *shared_options(args)]
    costs = sorted((process_cost(*command) for _ in range(3)), key=lambda cost: cost.seconds)
    return "wordspectra", asdict(costs[1]), output


def scores(path):
    report = ws.evaluate(path, on=SETS)
    return {column: report.value(*where) for column, where in COLUMNS.items()}


def draw(results, path):
    figure = Figure(figsize=(9, 3.1), layout="constrained")
    for axes, column in zip(figure.subplots(1, 3, sharex=True), CHARTED, strict=True):
        for (name, cost, score), marker in zip(results, "*osD^vP", strict=False):
            size = 16 if name == "wordspectra" else 8
            axes.plot(cost["seconds"], score[column], marker, markersize=size, label=name)
        axes.set(title=column, xscale="log", xlabel="seconds to train")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.margins(0.12)
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(path, dpi=110)


def main(args):
    args.work /= f"{args.corpus.stem}-{args.dim}-{args.min_count}-{args.threads}"
    args.work.mkdir(parents=True, exist_ok=True)
    peers = [run_peer(peer, args) for peer in args.peers]
    results = [(name, cost, scores(path)) for name, cost, path in [run_ours(args), *peers]]
    ours = results[0][1]["seconds"]
    rows = [
        [
            name,
            f"{cost['seconds']:,.1f}",
            f"{cost['seconds'] / ours:.1f}",
            f"{cost['peak_bytes'] / 1e9:.2f}",
            *(f"{value:.1f}" for value in score.values()),
        ]
        for name, cost, score in results
    ]
    print_table(["", "seconds", "times ours", "peak GB", *COLUMNS], rows)
    draw(results, args.work / "quality-time.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text in UTF-8")
    parser.add_argument("--work", type=Path, default=Path(__file__).with_name("runs"))
    parser.add_argument("--peers", nargs="*", default=USUAL_PEERS, metavar="SYSTEM-EPOCHS")
    parser.add_argument("--dim", type=int, default=200)
    parser.add_argument("--min-count", type=int, default=10)
    parser.add_argument("--threads", type=int, default=thread_count(None))
    main(parser.parse_args())
