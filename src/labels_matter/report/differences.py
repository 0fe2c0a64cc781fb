"""Where a study's set-up departs from that of Ahn, Zelinsky and Lupyan."""

from labels_matter.images.sources.source import ImageSource
from labels_matter.study.addresses import TOY
from labels_matter.study.conditions import PAPER_CONDITIONS
from labels_matter.study.judgments import JudgmentsFile
from labels_matter.study.simulation import Simulation
from labels_matter.study.study import Study
from labels_matter.study.taxonomy import Taxonomy


def differences(study: Study, taxonomy: Taxonomy, papers: Taxonomy) -> list[tuple[str, str, str]]:
    """Rows of the aspect, the paper's way and this study's, where the two are not the same."""
    images, training = study.images, study.training
    shared = len(set(taxonomy.basic) & set(papers.basic))
    left_out = [name for name in PAPER_CONDITIONS if name not in study.conditions]
    rows = [
        ("Categories", _shape(papers), _shape(taxonomy)),
        ("Categories in common", str(len(papers.basic)), str(shared)),
        ("Training pictures", "ILSVRC2012", _source(images.train)),
        ("Test pictures", "THINGS", _source(images.test)),
        *study.encoder.departures(images.size),
        ("Learning rate", "not stated", str(training.learning_rate)),
        ("Batch size", "64", str(training.batch_size)),
        ("Augmentation", "none mentioned", ", ".join(training.augment) or "none mentioned"),
        ("Conditions left out", "none", ", ".join(left_out) or "none"),
        ("Trainings of each condition", "1", str(len(study.seeds))),
        ("Judgments", "9,697 by 51 people", _judgments(study)),
        ("Similarity in a triplet", "cosine", study.similarity),
    ]
    if tables := _word_vectors(study):
        rows.append(
            ("Word vectors", "fastText, 300 dimensions", f"{', '.join(tables)}; at one length")
        )
    if "vgg16_early" in study.references:
        grid = study.pretrained["vgg16_early"].grid
        rows.append(
            ("VGG16", "the first pooling layer", f"that layer, averaged to {grid} × {grid}")
        )
    usual = dict(Simulation())
    if changed := [key for key, value in study.simulation or () if value != usual[key]]:
        rows.append(("Lupyan's simulation", "Lupyan (2005)", f"other {', '.join(changed)}"))
    return [row for row in rows if row[1] != row[2]]


def _shape(taxonomy: Taxonomy) -> str:
    return ", ".join(f"{len(taxonomy.names(level))} {level}" for level in taxonomy.levels)


def _source(source: ImageSource | None) -> str:
    if source is None:
        return "held out from the training source"
    return f"{source.title} ({source.file_name})" if source.file_name else source.title


def _judgments(study: Study) -> str:
    described = (
        f"{one.name} ({one.source})"
        if isinstance(one, JudgmentsFile)
        else f"{one.design.participants} observers simulated from "
        + ("a made-up embedding" if study.spose == TOY else "SPoSE")
        for one in study.judgments
    )
    return "; ".join(described) or "none"


def _word_vectors(study: Study) -> list[str]:
    definitions = study.definitions
    stages = (stage for name in study.conditions for stage in definitions[name].stages)
    needed = (objective.needed_vectors() for stage in stages for objective in stage)
    tables = [own or study.word_vectors for _, own in filter(None, needed)]
    tables += [study.word_vectors] if "word_vectors" in study.references else []
    return sorted({"trained on made-up text" if t == TOY else t.file_name for t in tables})
