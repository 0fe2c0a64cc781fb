"""The step that writes the tables in the paper's shape.

`write_paper_tables` takes `tables`, a table's name to its CSV, of which it reads `summary`,
`classification` and `photographs`. It writes `headline`, plain text for a terminal, and fills
the folder `output` with a .csv, a .md and a .tex for each of these that the study has data for:

    headline, table1_classification, table2_clustering[_test], table2_other_measures[_test],
    table3_<judgments>_<representation>, benchmark_<judgments>[_reference_images],
    readouts_<judgments>, rsa
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from labels_matter.analysis.measure import Measure
from labels_matter.analysis.representations import (
    BAYES_BOUND,
    CONCEPT_PROTOTYPES,
    OF_BOUNDS,
    REFERENCE_IMAGES,
    TRAINING_PROTOTYPES,
)
from labels_matter.io.files import write_text
from labels_matter.io.tables import write_table
from labels_matter.report import added_measures, words
from labels_matter.report.headline import headline_measures, headline_table
from labels_matter.report.latex import as_latex
from labels_matter.report.photographs import distinct_representations, photographs_note
from labels_matter.report.results import Results, where
from labels_matter.report.table import Column, Count, Row, Section, Table, cells
from labels_matter.report.table_formats import as_frame, as_markdown, as_text


def write_paper_tables(
    *,
    tables: Mapping[str, Path],
    conditions: Sequence[str],
    references: Sequence[str],
    titles: Mapping[str, str],
    from_spose: Sequence[str],
    output: Path,
    headline: Path,
    measures: Sequence[Measure] = (),
) -> None:
    results = Results(tables, conditions, references, titles, from_spose, measures)
    first = headline_table(results)
    for table in (first, *paper_tables(results)):
        write_table(as_frame(table), output / f"{table.name}.csv")
        write_text(output / f"{table.name}.md", as_markdown(table))
        write_text(output / f"{table.name}.tex", as_latex(table))
    write_text(headline, as_text(first))


def paper_tables(results: Results) -> list[Table]:
    """Every table that the study has data for, the headline aside."""
    tables = [
        *_benchmarks(results),
        *_triplets(results),
        *_readouts(results),
        *_rsa(results),
        *added_measures.tables(results),
        *_clustering(results, "clustering"),
        *_clustering(results, "clustering_test"),
        _classification(results),
    ]
    return [table for table in tables if table.columns]


def _rows(results: Results, rows: pd.DataFrame, key: str, models: Sequence[str]) -> list[Row]:
    by_model = dict(list(rows.groupby("model")))
    return [Row(results.title(m), cells(by_model[m], key)) for m in models if m in by_model]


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
        f"several labels to an image. {words.intervals(results.seeds)}"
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
    ending = f"Arrows point to tighter clusters. {words.intervals(results.seeds)}"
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
    results: Results,
    judgments: words.Judges,
    rows: pd.DataFrame,
    representation: str,
    name: str,
    title: str,
    note: str,
) -> Table:
    # The bounds are of other triplets than those that have reference images.
    bounds = [] if representation == REFERENCE_IMAGES else [OF_BOUNDS]
    rows = rows[rows.representation.isin([representation, *bounds])]
    shares = where(rows, metric="ceiling_share")
    shares = shares[shares.split.isin(["sample_mean", "all"])].assign(split="ceiling_share")
    accuracy = where(rows, metric="accuracy")
    scores = pd.concat([accuracy, shares[~shares.model.isin(words.BOUNDS)]])
    rivals = [model for model in results.references if model != judgments.generator]
    generators = [model for model in results.references if model == judgments.generator]
    groups = {
        "": results.conditions,
        "References": rivals,
        "The observers' generator, not a competitor": generators,
        "Bounds": list(words.BOUNDS),
    }
    sections = [Section(h, _rows(results, scores, "split", m)) for h, m in groups.items()]
    counts = [_counts("All", where(accuracy, representation=representation), "split")]
    repeated = _counts("Repeated triplets", where(accuracy, model=BAYES_BOUND), "split")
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
    notes.append(words.intervals(results.seeds))
    minor = representation not in (TRAINING_PROTOTYPES, *words.OF_CONCEPTS)
    return Table(name, title, " ".join(notes), columns, sections, keys, minor=minor)


def _triplets(results: Results) -> Iterator[Table]:
    for judgments, rows in results.judgment_sets(benchmark=False):
        note = "Scores are the share of odd-one-out choices predicted."
        if (rows.split == "macro_mean").any():
            note += (
                " Triplets are split by how many groups their items come from. The macro mean is "
                "over the splits, and the sample mean over the judgments."
            )
        for representation, called in words.REPRESENTATIONS.items():
            if representation in set(rows.representation):
                name = f"table3_{judgments.name}_{representation}"
                title = f"Predicting {judgments} on the trained categories: {called.lower()}"
                if representation in words.PAPER_REPRESENTATIONS:
                    title += " (the paper's Table 3)"
                own = f"A category is {words.MEANINGS[representation]}. {note}"
                yield _triplet_table(results, judgments, rows, representation, name, title, own)


def _benchmarks(results: Results) -> Iterator[Table]:
    note = f"The share of odd-one-out choices predicted. {photographs_note(results)}"
    for judgments, rows in results.judgment_sets(benchmark=True):
        for representation in distinct_representations(results):
            suffix = "" if representation == CONCEPT_PROTOTYPES else f"_{representation}"
            name, called = f"benchmark_{judgments.name}{suffix}", words.OF_CONCEPTS[representation]
            title = f"The THINGS benchmark, {judgments}: {called.lower()}"
            yield _triplet_table(results, judgments, rows, representation, name, title, note)


def _readouts(results: Results) -> Iterator[Table]:
    for measure in headline_measures(results):
        if measure.keys["table"] != "triplets":
            continue
        rows = measure.by_readout(results)
        if rows.readout.nunique() < 2:
            continue
        rivals = [model for model in results.references if model != measure.generator]
        groups = {"": results.conditions, "References": rivals}
        sections = [Section(h, _rows(results, rows, "readout", m)) for h, m in groups.items()]
        sections.append(Section("Sample size", [_counts("Judgments", rows, "readout")]))
        columns = [Column(name, name.capitalize()) for name in rows.readout.unique()]
        note = f"{words.READOUTS_NOTE} {words.intervals(results.seeds)}"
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
    groups = {"": results.conditions, "References": results.references, "Bounds": words.BOUNDS}
    sections = [Section(h, _rows(results, summary, "target", list(m))) for h, m in groups.items()]
    sections.append(Section("Sample size", [_counts("Images", summary, "target")]))
    correlation = words.CORRELATIONS[summary.metric.iloc[0]]
    note = f"{correlation} of a model's dissimilarities with those measured. "
    note += words.intervals(results.seeds)
    yield Table("rsa", "Representational similarity", note, columns, sections)
