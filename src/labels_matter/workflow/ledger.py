"""Noticing results that Snakemake has no record of, which it would trust whatever the settings.

Its records are in .snakemake/, and part from the results when either is copied, renamed or deleted.
So both hold one token. Where they differ the token is renewed, and the rules at the head of the
graph, which have its file as an input, run again.
"""

import secrets
from pathlib import Path

from labels_matter.io.files import write_text


def ledger_of(results: Path, workflow_runs: bool) -> Path:
    """The file that is new whenever `results` is not what this folder's records describe."""
    ledger, copy = Path(".snakemake/labels-matter/ledgers", results.name), results / ".ledger"
    if not (ledger.exists() and copy.exists() and ledger.read_text() == copy.read_text()):
        token = secrets.token_hex(8)
        write_text(ledger, token)
        if workflow_runs or results.exists():
            write_text(copy, token)
    return ledger
