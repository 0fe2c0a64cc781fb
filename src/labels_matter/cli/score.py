"""Score anyone's vectors against odd-one-out judgments."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "embedding",
        type=Path,
        metavar="EMBEDDING",
        help="a row per item: .npy, a matrix of numbers as text, or a feature file (.h5)",
    )
    parser.add_argument(
        "judgments",
        type=Path,
        metavar="JUDGMENTS",
        help="three columns of numbers from 0 with the odd one last, THINGS' table, a table of "
        "responses, the experiment's files, or a study's judgments (.h5)",
    )
    parser.add_argument(
        "--similarity",
        choices=("cosine", "dot", "euclidean"),
        default="cosine",
        help="what makes a pair the most similar (default: cosine)",
    )
    parser.add_argument(
        "--items",
        type=Path,
        metavar="FILE",
        help="one id per line, where just one of the files has ids: those of a matrix's rows, or "
        "of numbered triplets' items (THINGS' unique_id.txt)",
    )
    parser.add_argument(
        "--by",
        choices=("basic", "image"),
        help="a feature file's items: the mean of each category (default), or each image",
    )
    parser.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="how to read the judgments, with a study's keys, such as time_unit=ms; repeatable",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: Namespace) -> int:
    from labels_matter.cli.scoring import reading_settings, score_files

    score = score_files(
        args.embedding,
        args.judgments,
        args.similarity,
        args.items,
        args.by,
        reading_settings(args.read),
    )
    if args.json:
        print(json.dumps(score._asdict()))
        return 0
    print(
        f"accuracy {score.accuracy:.4f} on {score.n:,} {score.source} judgments "
        f"({score.similarity} similarity; chance is 1/3)"
    )
    for reason, count in score.excluded.items():
        print(f"left out: {count:,} {reason}")
    return 0
