"""What the toy categories mean: an embedding for simulated observers, and word vectors."""

import tempfile
from pathlib import Path

import numpy as np

from labels_matter.embeddings.word_vectors import words_of
from labels_matter.images.sources.toy import toy_classes
from labels_matter.io.features import write_features
from labels_matter.io.files import written_aside
from labels_matter.study.taxonomy import Taxonomy

_WIDTH = 24
_SENTENCES_PER_CATEGORY = 400


def toy_embedding(taxonomy: Taxonomy) -> np.ndarray:
    """A sparse, non-negative row per category, like SPoSE's."""
    classes = toy_classes(taxonomy.levels)
    traits = [
        (1.3, [toy.group for toy in classes]),
        (0.8, [toy.colour for toy in classes]),
        (0.6, [toy.member for toy in classes]),  # outline
        (0.7, [toy.group % 2 for toy in classes]),  # Neither images nor one-hot labels show it.
    ]
    return np.hstack([weight * np.eye(max(codes) + 1)[codes] for weight, codes in traits])


def write_toy_embedding(taxonomy: Taxonomy, output: Path) -> None:
    blocks = [{"features": toy_embedding(taxonomy)}]
    write_features(output, blocks, taxonomy.basic, taxonomy.basic, {"embedding": "toy"})


def write_toy_word_vectors(taxonomy: Taxonomy, output: Path) -> None:
    """Train fastText on sentences in which each label stands among its category's traits."""
    import fasttext

    rng = np.random.default_rng(0)
    sentences = _sentences(taxonomy, rng)
    words = sorted({word for sentence in sentences for word in sentence})
    with tempfile.TemporaryDirectory() as folder, written_aside(output) as aside:
        corpus, start = Path(folder, "corpus.txt"), Path(folder, "start.vec")
        corpus.write_text("".join(" ".join(s) + "\n" for s in sentences), encoding="utf-8")
        # Only one thread repeats exactly, but then fastText initialises just a tenth of its
        # vectors. So they are all given, with "</s>", its end of line.
        rows = [" ".join([w, *map(str, rng.normal(0, 0.05, _WIDTH))]) for w in [*words, "</s>"]]
        start.write_text("\n".join([f"{len(rows)} {_WIDTH}", *rows, ""]), encoding="utf-8")
        fasttext.train_unsupervised(
            str(corpus),
            pretrainedVectors=str(start),
            dim=_WIDTH,
            epoch=3,
            minCount=1,
            t=1,  # Every word is frequent here, so none is dropped for it.
            maxn=0,
            bucket=0,
            thread=1,
            verbose=0,
        ).save_model(str(aside))


def _sentences(taxonomy: Taxonomy, rng: np.random.Generator) -> list[list[str]]:
    sentences = []
    for row, weights in enumerate(toy_embedding(taxonomy) ** 2):
        traits = rng.choice(len(weights), (_SENTENCES_PER_CATEGORY, 2), p=weights / weights.sum())
        labels = [words_of(level[row]) for level in taxonomy.levels.values()]
        for number, (before, after) in enumerate(traits):
            sentences.append([f"trait_{before}", *labels[number % len(labels)], f"trait_{after}"])
    return [sentences[index] for index in rng.permutation(len(sentences))]
