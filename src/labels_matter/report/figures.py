"""The step that draws a study's figures.

`draw_figures` takes:

    tables           a table's name to its CSV. It needs `summary`, and reads `similarity`,
                     `confusion`, `history`, `model_similarity` and `bridge_categories` if given.
    maps             a model to the CSV that `tsne.map_features` wrote
    reconstructions  a model to its .npz of `original`, `reconstruction` and `basic`

It fills the folder `output`, which it must have to itself, with a .png and a .pdf of each figure
that the study has data for, and with `captions.json`, which lists them for the page.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from labels_matter.analysis.measure import Measure
from labels_matter.report import added_measures, matrix_figures, model_figures, score_figures
from labels_matter.report.answer_figure import answer
from labels_matter.report.bridge_figure import bridge
from labels_matter.report.figure_index import write_index
from labels_matter.report.results import Results
from labels_matter.report.robustness_figure import robustness
from labels_matter.report.style import save, undrawn
from labels_matter.study.taxonomy import Taxonomy


def draw_figures(
    *,
    tables: Mapping[str, Path],
    maps: Mapping[str, Path],
    reconstructions: Mapping[str, Path],
    taxonomy: Taxonomy,
    group_level: str | None,
    conditions: Sequence[str],
    references: Sequence[str],
    titles: Mapping[str, str],
    from_spose: Sequence[str],
    output: Path,
    measures: Sequence[Measure] = (),
) -> None:
    results = Results(tables, conditions, references, titles, from_spose, measures)
    order = matrix_figures.taxonomy_order(taxonomy, group_level)
    drawn = chain(
        answer(results),
        score_figures.triplets(results),
        score_figures.rsa(results),
        added_measures.figures(results, taxonomy),
        matrix_figures.similarity(results, order),
        model_figures.tsne(results, maps, order),
        matrix_figures.model_similarity(results),
        bridge(results),
        robustness(results),
        model_figures.reconstructions(results, reconstructions),
        model_figures.learning_curves(results),
        matrix_figures.confusion(results, order, taxonomy),
    )
    entries = []
    for entry, figure in drawn:
        save(figure, output / entry.name)
        entries.append(entry._replace(undrawn=undrawn(figure)))
    write_index(entries, output)
