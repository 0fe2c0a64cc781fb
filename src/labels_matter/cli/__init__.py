"""The `labels-matter` command."""

import io
import logging
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from labels_matter.common.errors import InputError, with_notes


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
    from labels_matter.cli.arguments import parse

    args = parse(words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # labels may be in a script that it lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Only the chosen command is imported, since each needs other large libraries.
        return import_module(f"{__name__}.{args.command}").run(args)
    except (InputError, OSError) as error:
        print(f"labels-matter: {with_notes(str(error), error)}", file=sys.stderr)
        return 1
