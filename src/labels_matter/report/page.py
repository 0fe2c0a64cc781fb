"""The step that writes report.html: one file that opens offline."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from labels_matter.common.runs import Run
from labels_matter.images.leakage.table import BY_NAME
from labels_matter.images.selection import Selection
from labels_matter.io.assets import Asset
from labels_matter.io.features import read_provenance
from labels_matter.io.files import write_text
from labels_matter.io.taxonomy_table import read_taxonomy
from labels_matter.report import (
    answer,
    caveats,
    prior_knowledge,
    search_figures,
    search_page,
    simulation_page,
    words,
)
from labels_matter.report.figure_index import OPENING, read_index
from labels_matter.report.headline import contests, headline_table
from labels_matter.report.methods import Methods
from labels_matter.report.page_files import category_images, figure_image, links
from labels_matter.report.paper_tables import paper_tables
from labels_matter.report.photographs import photographs_note
from labels_matter.report.provenance import differences, provenance
from labels_matter.report.results import Models, Results, where
from labels_matter.report.table import Cell, Shown, shown
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy

_MOST_DISAGREEMENTS, _MOST_LEAKS = 6, 200
_TRIPLET = ["first", "second", "third"]
# By paper and basis, in the order in which they are shown.
_CLAIMS = {
    ("Ahn et al.", "human"): "Ahn, Zelinsky and Lupyan, tested on people",
    ("Ahn et al.", "images"): "Ahn, Zelinsky and Lupyan about clustering",
    ("Ahn et al.", "simulated observers"): "Ahn, Zelinsky and Lupyan, on simulated observers",
    ("Lupyan 2005", "images"): "Lupyan (2005), carried to this study's images",
    ("Lupyan 2005", "simulation"): "Lupyan (2005), in the simulation",
}


class _Claims(NamedTuple):
    subject: str
    simulated: bool
    tally: str
    rows: pd.DataFrame
    note: str


def write_report(
    *,
    study: Study,
    models: Models,
    taxonomy: Taxonomy,
    papers_taxonomy: Path,
    tables: Mapping[str, Path],
    figures: Path,
    simulation_tables: Sequence[Path],
    tests: Mapping[Run, Path],
    test_images: Selection | None,
    assets: Sequence[Asset],
    output: Path,
    methods: Path,
    simulation_figures: Sequence[Path] = (),
    trials: Mapping[str, Path] | None = None,
    circular: Sequence[str] = (),
) -> None:
    """`figures` is a folder, as is the one of `simulation_figures` if the simulation was run."""
    results = Results({**tables, **{path.stem: path for path in simulation_tables}}, models)
    disagreements = list(_disagreements(results))
    items = {item for *_, rows in disagreements for item in rows[_TRIPLET].stack()}
    images = category_images(test_images, taxonomy, items) if test_images and items else {}
    drawn = {entry.name: (entry, figure_image(figures, entry)) for entry in read_index(figures)}
    made = (read_provenance(path) for path in tests.values())
    known = [
        *prior_knowledge.pretraining(study, trials or {}, len(taxonomy.basic)),
        *prior_knowledge.circularity(results, circular),
    ]
    trained = next((one for one in made if "training" in one), {})
    described = Methods(study, taxonomy, results, trained, known)
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["links"] = partial(links, output.parent)
    page = environment.get_template("report.html").render(
        study=study.name,
        results=results,
        taxonomy=taxonomy,
        words=words,
        result_of=_result_of,
        answers=list(answer.answers(results)),
        unmeasured=caveats.unmeasured(results),
        photographs=photographs_note(results),
        cautions=[*caveats.cautions(results), *known],
        search=search_page.outcome(results, study, taxonomy),
        search_figures=[drawn.pop(name) for name in search_figures.FIGURES if name in drawn],
        claims=list(_claims(results)),
        headline=headline_table(results),
        contrasts=answer.contrast_table(results),
        tables=paper_tables(results),
        opening=drawn.pop(OPENING, None),
        figures=list(drawn.values()),
        disagreements=disagreements,
        images=images,
        leakage={name: results[name] for name in ("leakage", "leakage_things") if name in tables},
        by_name=BY_NAME,
        most_leaks=_MOST_LEAKS,
        simulation=_simulation(results, simulation_figures[0]) if simulation_figures else None,
        differences=differences(study, taxonomy, read_taxonomy(papers_taxonomy)),
        methods=described,
        provenance=provenance(study, assets, tests),
    )
    write_text(output, page)
    write_text(methods, described.markdown)


def _claims(results: Results) -> Iterator[_Claims]:
    verdicts = results["verdicts"]
    if verdicts.empty:
        return
    for (paper, basis), subject in _CLAIMS.items():
        if (rows := where(verdicts, paper=paper, basis=basis)).empty:
            continue
        # What is said of every claim is said once, below them.
        notes = [re.split(r"(?<=\.) ", note) for note in rows.note]
        shared = [part for part in notes[0] if all(part in note for note in notes)]
        own = [" ".join(part for part in note if part not in shared) for note in notes]
        simulated, note = basis == "simulation", " ".join(shared)
        yield _Claims(subject, simulated, answer.tally(rows), rows.assign(note=own), note)


def _result_of(claim: Any) -> Shown:
    """A claim's estimate and interval, with fewer decimals for a large one."""
    size = abs(claim.estimate)
    return shown(Cell(claim.estimate, claim.low, claim.high), 1 if size >= 10 else 3)


def _disagreements(results: Results) -> Iterator[tuple[words.Judges, str, pd.DataFrame]]:
    """For each set of judgments, those of the condition that predicts it best."""
    if results["disagreements"].empty:
        return
    for measure in contests(results):
        rows = where(results["disagreements"], judgments=measure.keys.get("judgments", ""))
        best = [model for model in measure.ranking.models if model in {*rows.model}]
        if best:
            rows = where(rows, model=best[0]).astype({"people_share": float})
            judgments = results.judgment_set(rows.judgments.iloc[0], rows.source.iloc[0])
            yield judgments, results.title(best[0]), rows.head(_MOST_DISAGREEMENTS)


def _simulation(results: Results, figures: Path) -> dict[str, Any]:
    return {
        "readings": simulation_page.readings_table(results["simulation_readings"]),
        "tests": simulation_page.tests_table(results["simulation_tests"]),
        "figures": [(entry, figure_image(figures, entry)) for entry in simulation_page.ENTRIES],
    }
