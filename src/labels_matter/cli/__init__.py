"""The `labels-matter` command."""

import argparse
import io
import logging
import signal
import sys
from collections.abc import Sequence

from labels_matter.common.errors import InputError, with_notes
from labels_matter.common.version import VERSION

# Those that take Snakemake's arguments after `--`.
_PASSING_ON = ("check", "run")


def main(argv: Sequence[str] | None = None) -> int:
    """Libraries catch a KeyboardInterrupt or raise another error for it, so Ctrl-C is noted."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        logging.disable()  # Snakemake would report each stopped job as an error
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    if before != signal.SIG_IGN:  # as it is for a script's background jobs
        signal.signal(signal.SIGINT, interrupt)
    try:
        status = _command(list(sys.argv[1:] if argv is None else argv))
    except BaseException:
        if not interrupted:
            raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL if interrupted else before)
    if interrupted:
        print("\nlabels-matter: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return status


def _command(words: list[str]) -> int:
    from labels_matter.cli import check, extract, init, run, score

    passes_on = bool(words) and words[0] in _PASSING_ON
    # Cut by hand, as argparse treats `--` differently from one Python release to the next.
    cut = words.index("--") if passes_on and "--" in words else len(words)
    parser = argparse.ArgumentParser(
        prog="labels-matter", description="How do labels shape what a network learns?"
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (init, check, run, score, extract):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    namespace = argparse.Namespace(passed_on=words[cut + 1 :])
    args, unknown = parser.parse_known_args(words[:cut], namespace)
    if unknown:
        hint = ". Snakemake's own go after --" if passes_on else ""
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # labels may be in a script that it lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return args.run(args)
    except (InputError, OSError) as error:
        print(f"labels-matter: {with_notes(str(error), error)}", file=sys.stderr)
        return 1
