"""The commands and their arguments. Each command is the function `run` of its own module."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from labels_matter.common.version import VERSION
from labels_matter.workflow.shipped import STUDIES

_COMMANDS = {
    "init": "Start a study of your own: its settings, a taxonomy and a SLURM profile.",
    "check": "List a study's problems, what is done and left, and the time and disk that the rest "
    "takes. Targets, --config and --cores may follow `--`.",
    "run": "Run a study. Whatever follows `--` goes to Snakemake: targets, --config, --profile, "
    "-n.",
    "score": "Score anyone's vectors against odd-one-out judgments or dissimilarities.",
    "extract": "Write a trained model's features of a picture, or of any folder of them.",
}
# Those that take Snakemake's arguments after `--`.
_PASSING_ON = ("check", "run")


def parse(words: list[str]) -> Namespace:
    passes_on = bool(words) and words[0] in _PASSING_ON
    # Cut by hand, as argparse treats `--` differently from one Python release to the next.
    cut = words.index("--") if passes_on and "--" in words else len(words)
    parser = _parser()
    args, unknown = parser.parse_known_args(words[:cut], Namespace(passed_on=words[cut + 1 :]))
    if unknown:
        hint = ". Snakemake's own go after --" if passes_on else ""
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
    return args


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "labels-matter", description="How do labels shape what a network learns?"
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    init, check, run, score, extract = (
        commands.add_parser(name, help=text, description=text) for name, text in _COMMANDS.items()
    )

    init.add_argument("directory", type=Path, metavar="DIR", help="where the files are written")
    init.add_argument(
        "--images",
        type=Path,
        metavar="FOLDER",
        help="pictures in category/ or group/category/ folders (default: drawn toy pictures)",
    )

    for command in (check, run):
        command.add_argument("study", metavar="STUDY", help=f"{', '.join(STUDIES)}, or a YAML file")
    run.add_argument(
        "-d",
        "--directory",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the working directory, in which results/ goes (default: this one)",
    )
    run.add_argument(
        "--full-log", action="store_true", help="print Snakemake's whole log, and no display"
    )

    score.add_argument(
        "embedding",
        type=Path,
        metavar="EMBEDDING",
        help="a row per item: .npy, .npz, .mat, a table with ids or none, or a feature file (.h5)",
    )
    score.add_argument(
        "judgments",
        type=Path,
        metavar="JUDGMENTS",
        help="triplets: three columns of numbers from 0 with the odd one last, THINGS' table, a "
        "table of responses, the experiment's files, or a study's judgments (.h5); or "
        "dissimilarities: a matrix, a table of pairs, or a file of rsatoolbox or Meadows",
    )
    score.add_argument(
        "--similarity",
        choices=("cosine", "dot", "euclidean"),
        help="for triplets: what makes a pair the most similar (default: cosine)",
    )
    score.add_argument(
        "--distance",
        choices=("cosine", "correlation", "euclidean"),
        help="for dissimilarities: the distance between two vectors (default: cosine)",
    )
    score.add_argument(
        "--comparison",
        choices=("spearman", "pearson"),
        help="for dissimilarities: the correlation (default: spearman)",
    )
    score.add_argument("--variable", metavar="NAME", help="the vectors' name in a .mat or .npz")
    score.add_argument(
        "--items",
        type=Path,
        metavar="FILE",
        help="one id per line, where just one of the files has ids: those of a matrix's rows, or "
        "of numbered triplets' items (THINGS' unique_id.txt)",
    )
    score.add_argument(
        "--by",
        choices=("basic", "image"),
        help="a feature file's items: the mean of each category (default), or each image",
    )
    score.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="how to read the judgments, with a study's keys, such as time_unit=ms or "
        "values=similarities; repeatable",
    )
    score.add_argument("--json", action="store_true", help="print the result as JSON")

    extract.add_argument(
        "weights",
        type=Path,
        metavar="WEIGHTS",
        help="results/<study>/models/<model>/seed<k>/weights.pt",
    )
    extract.add_argument(
        "folder", type=Path, metavar="FOLDER", help="a picture, or a folder of them at any depth"
    )
    extract.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.h5",
        help="a new file, or one that `extract` wrote before",
    )
    return parser
