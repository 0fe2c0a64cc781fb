"""The step that draws a study's figures."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from pydantic import TypeAdapter

from labels_matter.common.errors import InputError
from labels_matter.io.files import write_text
from labels_matter.models.recipe import as_json
from labels_matter.report import (
    matrix_figures,
    model_figures,
    score_figures,
    search_figures,
    sweep_figures,
)
from labels_matter.report.bridge_figure import bridge
from labels_matter.report.figure_index import MODELS, Figures, write_index
from labels_matter.report.results import Models, Results
from labels_matter.report.style import save, undrawn, use_style
from labels_matter.study.kinds import AnyMeasure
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
        _of_scores(results),
        score_figures.added_measures(results, taxonomy),
        matrix_figures.similarity(results, order),
        model_figures.tsne(results, maps, order),
        matrix_figures.model_similarity(results),
        model_figures.reconstructions(results, reconstructions),
        matrix_figures.confusion(results, order, taxonomy),
    )
    entries = []
    for entry, figure in drawn:
        save(figure, output / entry.name)
        entries.append(entry._replace(undrawn=undrawn(figure)))
    write_index(entries, output)
    added = [as_json(measure) for measure in models["measures"]]
    write_text(output / MODELS, json.dumps({**models, "measures": added}, ensure_ascii=False))


def _of_scores(results: Results) -> Figures:
    """Those that need nothing but the tables."""
    yield from score_figures.answer(results)
    yield from score_figures.triplets(results)
    yield from score_figures.rsa(results)
    yield from sweep_figures.sweeps(results)
    yield from search_figures.search(results)
    yield from bridge(results)
    yield from model_figures.robustness(results)
    yield from model_figures.learning_curves(results)


def redraw(
    name: str, tables: Mapping[str, Path], saved: Any, chosen: Sequence[str] | None
) -> Figure:
    """`saved` is what `draw_figures` wrote of the models."""
    every = [*saved["conditions"], *saved["references"]]
    chosen = [chosen] if isinstance(chosen, str) else chosen or every
    if unknown := [model for model in chosen if model not in every]:
        raise InputError(f"There is no model {unknown[0]!r}. The study has {', '.join(every)}.")
    for key in ("conditions", "references"):
        saved[key] = [model for model in chosen if model in saved[key]]
    saved["measures"] = TypeAdapter(list[AnyMeasure]).validate_python(saved["measures"])
    use_style()
    drawn = []
    for entry, figure in _of_scores(Results(tables, saved)):
        if entry.name == name:
            return figure
        drawn.append(entry.name)
    raise InputError(f"The figure {name!r} cannot be drawn again. These can: {', '.join(drawn)}.")
