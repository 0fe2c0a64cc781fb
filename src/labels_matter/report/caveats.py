"""What to bear in mind about a study's results, and what it could not measure."""

from collections.abc import Iterator

from labels_matter.analysis.paper_claims import paper_claims
from labels_matter.common import representations as codes
from labels_matter.report import words
from labels_matter.report.headline import headline_measures
from labels_matter.report.results import Results, where
from labels_matter.report.table import number


def cautions(results: Results) -> Iterator[str]:
    sources = results.summary("triplets").drop_duplicates("judgments")
    simulated = where(sources, source="simulated").judgments
    if len(simulated):
        named = f" ({words.listed(simulated)})" if set(simulated) != {"simulated"} else ""
        yield (
            f"Simulated observers{named} are drawn from a model of choice. Results that rest on "
            "them say how well a network matches that model, and are not findings about people."
        )
    if results.seeds == 1:
        yield (
            "With one seed, the intervals do not cover variation between trainings, so there are "
            "no verdicts about the conditions. Train five seeds to compare them."
        )
    history = results["history"]
    if len(history):
        runs = history.groupby(["model", "seed"]).capped.agg(lambda flags: (flags == "true").any())
        if runs.any():
            yield (
                f"{runs.sum()} of {words.counted(len(runs), 'run')} hit the epoch cap, and may "
                f"not have finished learning: {results.named_runs(runs[runs].reset_index())}."
            )


def unmeasured(results: Results) -> list[str]:
    return [*_people(results), *_undefined(results), *_ceilings(results), *_claims(results)]


def _people(results: Results) -> Iterator[str]:
    if all(judgments.simulated for judgments, _ in results.judgment_sets(benchmark=False)):
        yield (
            "People's choices among the trained categories: the study has no human judgments of "
            "them. See the settings judgments and experiment."
        )
    benchmark = [rows for one, rows in results.judgment_sets(benchmark=True) if not one.simulated]
    if not benchmark:
        yield (
            "People's choices among new concepts: the study has no THINGS photographs with human "
            "triplets. See the setting things_benchmark."
        )
    elif not (benchmark[0].split == "unseen").any():
        yield "People's choices among new concepts: every scored triplet holds a trained category."


def _undefined(results: Results) -> Iterator[str]:
    rows = results["undefined"]
    if rows.empty:
        return
    for model, own in rows.groupby("model", sort=False):
        seeds = own.drop_duplicates("seed")
        named = results.named_runs(seeds) if model in results.conditions else results.title(model)
        firsts = own.replace({"table": results.measure_titles}).drop_duplicates("table")
        by_reason = firsts.groupby("reason", sort=False).table.agg(words.listed)
        reasons = (f"In {tables}: {reason}" for reason, tables in by_reason.items())
        yield f"{named} is undefined in whole or in part. {' '.join(reasons)}"


def _ceilings(results: Results) -> Iterator[str]:
    for measure in headline_measures(results):
        bounds = measure.bounds.set_index("model").estimate
        if not measure.of_choices or codes.NOISE_CEILING in bounds:
            continue
        cause = "too few triplets were judged more than once."
        if codes.CEILING_LOWER in bounds:
            low, high = (number(bounds[name]) for name in (codes.CEILING_LOWER, codes.BAYES_BOUND))
            cause = (
                "too few triplets have many answers. On those that were repeated, it lies "
                f"between {low} and {high}."
            )
        if measure.keys["representation"] == codes.CONCEPT_PROTOTYPES:
            cause += " See the setting things_benchmark.repeats."
        yield f"The noise ceiling of “{measure.heading}”: {cause}"


def _claims(results: Results) -> Iterator[str]:
    claims = paper_claims(results.conditions, {})
    missing = [[m for m in claim.models if m not in results.conditions] for claim in claims]
    if lacking := [models for models in missing if models]:
        needed = dict.fromkeys(model for models in lacking for model in models)
        yield (
            f"{len(lacking)} of the paper's claims: the study did not train {words.listed(needed)}."
        )
