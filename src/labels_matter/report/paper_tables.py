"""The step that writes the tables in the paper's shape."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from labels_matter.common import representations as codes
from labels_matter.io.files import write_text
from labels_matter.io.tables import write_table
from labels_matter.report import words
from labels_matter.report.headline import compared_readouts, headline_table
from labels_matter.report.latex import as_latex
from labels_matter.report.photographs import distinct_representations, photographs_note
from labels_matter.report.results import Models, Results, where
from labels_matter.report.table import Column, Count, Row, Section, Table, cells
from labels_matter.report.table_formats import as_frame, as_markdown, as_text


def write_paper_tables(
    *, tables: Mapping[str, Path], models: Models, output: Path, headline: Path
) -> None:
    """Fill `output` with each table as CSV, Markdown and LaTeX. `headline` is for a terminal.

    Of `tables` it reads `summary`, `classification`, `photographs` and `rsa`.
    """
    results = Results(tables, models)
    first = headline_table(results)
    for table in (first, *paper_tables(results)):
        write_table(as_frame(table), output / f"{table.name}.csv")
        write_text(output / f"{table.name}.md", as_markdown(table))
        write_text(output / f"{table.name}.tex", as_latex(table))
    write_text(headline, as_text(first))


def paper_tables(results: Results) -> list[Table]:
    """Every table that the study has data for, the headline aside."""
    tables = [
        *_triplets(results),
        *_readouts(results),
        *_rsa(results),
        *_added_measures(results),
        *_clustering(results, "clustering"),
        *_clustering(results, "clustering_test"),
        _classification(results),
    ]
    return [table for table in tables if table.columns]


def _rows(results: Results, rows: pd.DataFrame, key: str, models: Iterable[str]) -> list[Row]:
    by_model = dict(list(rows.groupby("model")))
    return [Row(results.title(m), cells(by_model[m], key)) for m in models if m in by_model]


def _sections(
    results: Results, rows: pd.DataFrame, key: str, generator: str | None = None
) -> list[Section]:
    """A row for each model, with a cell for each value of the column `key`."""
    groups = {
        "": results.conditions,
        "References": [model for model in results.references if model != generator],
        "The observers' generator, not a competitor": [generator] if generator else [],
        "Bounds": list(words.BOUNDS),
    }
    return [Section(name, _rows(results, rows, key, models)) for name, models in groups.items()]


def _counts(label: str, rows: pd.DataFrame, key: str) -> Row:
    return Row(label, {name: Count(n) for name, n in rows.groupby(key).n.max().items()})


def _classification(results: Results) -> Table:
    summary = results.summary("classification")
    rows = []
    for model in results.models(summary.model):
        head = where(results["classification"], model=model).iloc[0]
        sizes = {name: Count(head[name]) for name in ("classes", "outputs", "n")}
        rows.append(Row(results.title(model), sizes | cells(where(summary, model=model), "metric")))
    columns = [
        *(Column("classes", "Classes"), Column("outputs", "Outputs"), Column("n", "Images")),
        *(Column("exact", "Exact match"), Column("top3", "Top 3"), Column("top5", "Top 5")),
        *(Column("precision", "Precision"), Column("recall", "Recall")),
    ]
    note = (
        "On the test images, each model on its own labels; word-vector models rank classes by "
        "cosine. Precision and recall are averaged over classes, or over images for a model with "
        f"several labels to an image. {results.intervals}"
    )
    title = "Classification (the paper's Table 1 and 7.3)"
    return Table("table1_classification", title, note, columns, [Section("", rows)])


def _clustering(results: Results, table: str) -> Iterator[Table]:
    summary, suffix = results.summary(table), table.removeprefix("clustering")
    images = "On the training images. "
    if suffix:
        images = (
            f"On the {summary.n.max():,.0f} test images. With fewer images, centres lie further "
            "apart by chance and clusters look tighter, so compare models within this table and "
            "not with that of the training images. "
        )
    sections = [
        Section(f"By {level} category", _rows(results, rows, "metric", results.models(rows.model)))
        for level, rows in summary.groupby("level", sort=False)
    ]
    dispersion = [
        *(Column("between", "Between"), Column("within", "Within"), Column("ratio", "Ratio ↑")),
        Column("separation_within_groups", "Separation within groups ↑"),
    ]
    note = (
        f"{images}Between is the mean cosine distance between category centres, and within that "
        "from each image to its centre. "
    )
    ending = f"Arrows point to tighter clusters. {results.intervals}"
    title = "Clustering quality " + ("of test images" if suffix else "(the paper's Table 2)")
    name = f"table2_clustering{suffix}"
    yield Table(name, title, note + ending, dispersion, sections).only(dispersion)
    others = [
        Column("silhouette", "Silhouette ↑"),
        Column("silhouette_cosine", "Cosine silhouette ↑"),
        Column("calinski_harabasz", "Calinski-Harabasz ↑", 1),
        Column("davies_bouldin", "Davies-Bouldin ↓", 2),
    ]
    title = "Other measures of clustering " + ("of test images" if suffix else "(the paper's 7.4)")
    name = f"table2_other_measures{suffix}"
    yield Table(name, title, images + ending, others, sections, minor=bool(suffix)).only(others)


def _triplet_table(
    results: Results, judgments: words.Judges, rows: pd.DataFrame, representation: str
) -> Table:
    name, title, note = _triplet_headings(results, judgments, rows, representation)
    # The bounds are of other triplets than those that have reference images.
    bounds = [] if representation == codes.REFERENCE_IMAGES else [codes.OF_BOUNDS]
    rows = rows[rows.representation.isin([representation, *bounds])]
    shares = where(rows, metric="ceiling_share")
    shares = shares[shares.split.isin(["sample_mean", "all"])].assign(split="ceiling_share")
    accuracy = where(rows, metric="accuracy")
    scores = pd.concat([accuracy, shares[~shares.model.isin(words.BOUNDS)]])
    sections = _sections(results, scores, "split", judgments.generator)
    counts = [_counts("All", where(accuracy, representation=representation), "split")]
    repeated = _counts("Repeated triplets", where(accuracy, model=codes.BAYES_BOUND), "split")
    if repeated.cells and repeated.cells != counts[0].cells:
        counts.append(repeated)
    sections.append(Section("Number of judgments", counts))
    columns = [Column(*split) for split in words.SPLITS.items()]
    columns.append(Column("ceiling_share", "Share of the ceiling"))
    notes = [note, *(text for b, text in words.BOUND_NOTES.items() if b in set(rows.model))]
    if len(shares):
        notes.append("The last column is the share of the way from chance to the noise ceiling.")
    notes += results.partly_scored(where(accuracy, representation=representation))
    keys = {
        "judgments": judgments.name,
        "source": judgments.source,
        "representation": representation,
    }
    notes.append(results.intervals)
    minor = representation not in (codes.TRAINING_PROTOTYPES, *words.OF_CONCEPTS)
    return Table(name, title, " ".join(notes), columns, sections, keys, minor=minor)


def _triplet_headings(
    results: Results, judgments: words.Judges, rows: pd.DataFrame, representation: str
) -> tuple[str, str, str]:
    """The table's name, its title and the start of its note."""
    if called := words.OF_CONCEPTS.get(representation):
        suffix = "" if representation == codes.CONCEPT_PROTOTYPES else f"_{representation}"
        title = f"The THINGS benchmark, {judgments}: {called.lower()}"
        note = f"The share of odd-one-out choices predicted. {photographs_note(results)}"
        return f"benchmark_{judgments.name}{suffix}", title, note
    called = words.REPRESENTATIONS[representation]
    title = f"Predicting {judgments} on the trained categories: {called.lower()}"
    if representation in words.PAPER_REPRESENTATIONS:
        title += " (the paper's Table 3)"
    note = f"A category is {words.MEANINGS[representation]}."
    note += " Scores are the share of odd-one-out choices predicted."
    if (rows.split == "macro_mean").any():
        note += (
            " Triplets are split by how many groups their items come from. The macro mean is "
            "over the splits, and the sample mean over the judgments."
        )
    return f"table3_{judgments.name}_{representation}", title, note


def _triplets(results: Results) -> Iterator[Table]:
    for judgments, rows in results.judgment_sets(benchmark=True):
        for representation in distinct_representations(results):
            yield _triplet_table(results, judgments, rows, representation)
    for judgments, rows in results.judgment_sets(benchmark=False):
        for representation in words.REPRESENTATIONS:
            if representation in set(rows.representation):
                yield _triplet_table(results, judgments, rows, representation)


def _readouts(results: Results) -> Iterator[Table]:
    for measure, rows in compared_readouts(results):
        sections = _sections(results, rows[rows.model != measure.generator], "readout")
        sections.append(Section("Sample size", [_counts("Judgments", rows, "readout")]))
        columns = [Column(name, name.capitalize()) for name in rows.readout.unique()]
        note = f"{words.READOUTS_NOTE} {results.intervals}"
        keys = {"judgments": measure.keys["judgments"], "source": rows.source.iloc[0]}
        name, title = f"readouts_{keys['judgments']}", f"Readouts. {measure.heading}"
        yield Table(name, title, note, columns, sections, keys)


def _rsa(results: Results) -> Iterator[Table]:
    summary = results.summary("rsa")
    if summary.empty:
        return
    columns = [Column(f"rsa_{t}", f"With {title}") for t, (title, _) in results.targets.items()]
    # Prefixed, so that a target called "model" cannot clash with that column of the CSV.
    summary = summary.assign(target="rsa_" + summary.target)
    sections = _sections(results, summary, "target")
    scored = results["rsa"]
    label = "Items" if "categories" in set(scored.get("items", ())) else "Images"
    sizes = [_counts(label, summary, "target")]
    if len(scored):
        pairs = scored.assign(target="rsa_" + scored.target, n=scored.pairs)
        sizes.append(_counts("Pairs", pairs, "target"))
    sections.append(Section("Sample size", sizes))
    correlation = words.CORRELATIONS[summary.metric.iloc[0]]
    note = f"{correlation} of a model's dissimilarities with those measured. {results.intervals}"
    yield Table("rsa", "Representational similarity", note, columns, sections)


def _added_measures(results: Results) -> Iterator[Table]:
    for measure in results.added_measures:
        rows, title = results.summary(measure.kind), words.capitalised(measure.title)
        columns = [Column(metric, words.capitalised(metric)) for metric in rows.metric.unique()]
        sections = [Section("", _rows(results, rows, "metric", results.models(rows.model)))]
        yield Table(measure.kind, title, results.intervals, columns, sections)
