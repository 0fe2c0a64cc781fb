"""The step that draws a study's figures."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from labels_matter.report import (
    matrix_figures,
    model_figures,
    score_figures,
    search_figures,
    sweep_figures,
)
from labels_matter.report.bridge_figure import bridge
from labels_matter.report.figure_index import write_index
from labels_matter.report.results import Models, Results
from labels_matter.report.style import save, undrawn
from labels_matter.study.taxonomy import Taxonomy


def draw_figures(
    *,
    tables: Mapping[str, Path],
    maps: Mapping[str, Path],
    reconstructions: Mapping[str, Path],
    taxonomy: Taxonomy,
    group_level: str | None,
    models: Models,
    output: Path,
) -> None:
    """Fill `output` with a PNG and a PDF of each figure that has data, and with their index.

    By model, `maps` holds what `tsne.map_features` wrote, and `reconstructions` an .npz of
    `original`, `reconstruction` and `basic`.
    """
    results = Results(tables, models)
    order = matrix_figures.taxonomy_order(taxonomy, group_level)
    drawn = chain(
        score_figures.answer(results),
        score_figures.triplets(results),
        score_figures.rsa(results),
        score_figures.added_measures(results, taxonomy),
        sweep_figures.sweeps(results),
        search_figures.search(results),
        matrix_figures.similarity(results, order),
        model_figures.tsne(results, maps, order),
        matrix_figures.model_similarity(results),
        bridge(results),
        model_figures.robustness(results),
        model_figures.reconstructions(results, reconstructions),
        model_figures.learning_curves(results),
        matrix_figures.confusion(results, order, taxonomy),
    )
    entries = []
    for entry, figure in drawn:
        save(figure, output / entry.name)
        entries.append(entry._replace(undrawn=undrawn(figure)))
    write_index(entries, output)
