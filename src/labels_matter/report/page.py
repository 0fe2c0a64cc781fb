"""The step that writes report.html: one file that opens offline.

`write_report` takes:

    study        the study's name
    tables       a table's name to its CSV. It needs `summary`, and reads `classification`,
                 `contrasts`, `verdicts`, `history`, `disagreements`, `exclusions`, `photographs`,
                 `undefined`, `leakage` and `leakage_things` if given.
    figures      the folder that `figures.draw_figures` filled
    simulation   the simulation's tables and PNG figures, under their usual file names; empty if it
                 was not run
    test_images  where the categories' pictures come from; None if the study has no images
    differences  rows of (aspect, the paper, this study)
    provenance   `settings` (YAML text), and `versions`, `data` and `training` (each name to text)
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from labels_matter.analysis.measure import Measure
from labels_matter.images.leakage.table import BY_NAME
from labels_matter.images.selection import Selection
from labels_matter.io.files import write_text
from labels_matter.report import answer, answer_figure, simulation_page, words
from labels_matter.report.embedded_images import category_pictures, figure_picture
from labels_matter.report.figure_index import read_index
from labels_matter.report.headline import headline_measures, headline_table
from labels_matter.report.links import links
from labels_matter.report.paper_tables import paper_tables
from labels_matter.report.photographs import photographs_note
from labels_matter.report.ranking import Ranking
from labels_matter.report.results import Results, where
from labels_matter.report.table import Cell, Shown, shown
from labels_matter.report.unmeasured import unmeasured
from labels_matter.study.taxonomy import Taxonomy

_MOST_DISAGREEMENTS, _MOST_LEAKS = 6, 200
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


class _Disagreements(NamedTuple):
    judgments: words.Judges
    model: str
    rows: pd.DataFrame


def write_report(
    *,
    study: str,
    tables: Mapping[str, Path],
    figures: Path,
    simulation: Sequence[Path],
    test_images: Selection | None,
    taxonomy: Taxonomy,
    conditions: Sequence[str],
    references: Sequence[str],
    titles: Mapping[str, str],
    from_spose: Sequence[str],
    differences: Sequence[tuple[str, str, str]],
    provenance: Mapping[str, Any],
    output: Path,
    measures: Sequence[Measure] = (),
) -> None:
    simulation_tables = {path.stem: path for path in simulation if path.suffix == ".csv"}
    results = Results(
        {**tables, **simulation_tables}, conditions, references, titles, from_spose, measures
    )
    disagreements = list(_disagreements(results))
    items = {item for d in disagreements for item in d.rows[["first", "second", "third"]].stack()}
    pictures = category_pictures(test_images, taxonomy, items) if test_images and items else {}
    drawn = {p.name: (p, figure_picture(figures / f"{p.name}.png")) for p in read_index(figures)}
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["links"] = partial(links, output.parent)
    page = environment.get_template("report.html").render(
        study=study,
        results=results,
        taxonomy=taxonomy,
        words=words,
        result_of=_result_of,
        answers=list(answer.answers(results)),
        unmeasured=unmeasured(results),
        photographs=photographs_note(results),
        cautions=list(answer.cautions(results)),
        claims=list(_claims(results)),
        headline=headline_table(results),
        contrasts=answer.contrast_table(results),
        tables=paper_tables(results),
        opening=drawn.pop(answer_figure.NAME, None),
        figures=list(drawn.values()),
        disagreements=disagreements,
        pictures=pictures,
        leakage={name: results[name] for name in ("leakage", "leakage_things") if name in tables},
        by_name=BY_NAME,
        most_leaks=_MOST_LEAKS,
        simulation=_simulation(results, simulation) if simulation else None,
        differences=differences,
        provenance=provenance,
    )
    write_text(output, page)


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


def _disagreements(results: Results) -> Iterator[_Disagreements]:
    """For each set of judgments, those of the condition that predicts it best."""
    if results["disagreements"].empty:
        return
    for measure in headline_measures(results):
        rows = where(results["disagreements"], judgments=measure.keys.get("judgments", ""))
        best = [model for model in Ranking(results, measure.keys).models if model in {*rows.model}]
        if best:
            rows = where(rows, model=best[0]).astype({"people_share": float})
            judgments = results.judgment_set(rows.judgments.iloc[0], rows.source.iloc[0])
            yield _Disagreements(judgments, results.title(best[0]), rows.head(_MOST_DISAGREEMENTS))


def _simulation(results: Results, files: Sequence[Path]) -> dict[str, Any]:
    figures = {path.stem: path for path in files if path.suffix == ".png"}
    return {
        "readings": simulation_page.readings_table(results["simulation_readings"]),
        "tests": simulation_page.tests_table(results["simulation_tests"]),
        "figures": [(p, figure_picture(figures[p.name])) for p in simulation_page.ENTRIES],
    }
