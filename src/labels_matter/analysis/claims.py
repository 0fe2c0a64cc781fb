"""The table of verdicts: each of the paper's claims, judged on this study's measurements."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from labels_matter.analysis.contrasts import Contrasts
from labels_matter.analysis.paper_claims import PAPER, Claim, paper_claims
from labels_matter.analysis.storage import read_score_sets
from labels_matter.io.tables import read_table, write_table
from labels_matter.measures.intervals import least_of, seeds_to_settle
from labels_matter.measures.verdicts import COLUMNS, Finding, verdict_row
from labels_matter.study.inference import Inference


def judge_claims(
    *,
    sampling: Mapping[str, Path],
    conditions: Sequence[str],
    titles: Mapping[str, str],
    settings: Inference,
    output: Path,
    appended: Sequence[Path] = (),
) -> None:
    """`sampling` maps a table's name to its sampling file. `appended` are more verdict tables."""
    claims = list(paper_claims(conditions, titles))
    rows = []
    for table in dict.fromkeys(claim.table for claim in claims):
        score_sets = read_score_sets(sampling[table]) if table in sampling else []
        measured = [Contrasts(score_set, conditions) for score_set in score_sets]
        found = [_judge(c, m, settings) for c in claims if c.table == table for m in measured]
        rows += [row for row in found if row]
    # Findings about people lead, and those about simulated observers come last.
    rows.sort(key=lambda row: ("human", "images", "simulated observers").index(row["basis"]))
    for path in appended:
        rows += read_table(path).to_dict("records")
    write_table(pd.DataFrame(rows, columns=COLUMNS), output)


def _judge(claim: Claim, measured: Contrasts, settings: Inference) -> dict[str, Any] | None:
    """The claim's row, or None unless the score set has every measurement that the claim names."""
    if not (relevant := measured.find(**claim.keys)):
        return None
    models = measured.score_set.rows.model.iloc[list(relevant.positions)].unique()
    rivals = (measured.find(**claim.keys, model=model) for model in models)
    # A claim that compares representations has more than one row for a model and a seed.
    pool = measured.pool(one for one in rivals if one and len({*one.seeds}) == len(one.seeds))
    estimates = {}
    for measure, terms in claim.contrasts.items():
        found = [(w, one) for w, keys in terms if (one := measured.find(**claim.keys, **keys))]
        if len(found) < len(terms):
            return None
        estimates[measure] = measured.contrast(found, pool)
    measure = min(estimates, key=lambda name: estimates[name].value)
    deciding, sample = estimates[measure], measured.score_set.rows.iloc[found[0][1].positions[0]]

    if claim.table == "triplets":
        human = sample.source == "human"
        judges = "people" if human else "simulated observers"
        name, basis = f"{claim.id}:{sample.judgments}", "human" if human else judges
        least, units = settings.least_judgments, "judgments"
        note = "" if sample.judgments == sample.source else f"Judgments: {sample.judgments}."
    else:
        name, basis, judges, note = claim.id, "images", "", ""
        least, units = settings.least_images, "images"
    tests = [lead.test for lead in estimates.values()]
    seeds, needed = min(test.seeds for test in tests), seeds_to_settle(tests)
    low, high = least_of([lead.interval for lead in estimates.values()])
    return verdict_row(
        Finding(deciding.value, low, high, seeds, needed, sample.n, least, units),
        paper=PAPER,
        claim=name,
        statement=claim.statement.format(judges=judges),
        measure=measure,
        paper_figure=claim.paper_figure,
        basis=basis,
        note=f"{note} {claim.note}".strip(),
    )
