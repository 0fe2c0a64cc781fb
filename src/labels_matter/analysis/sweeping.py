"""The step that reads a trained network at each of its layers, or at each of its snapshots."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from labels_matter.analysis.measure import Sets
from labels_matter.analysis.sweeps import Swept, write_sweep
from labels_matter.common.runs import Run
from labels_matter.images.selection import Selection
from labels_matter.models.extraction import features_of, layers_of
from labels_matter.models.reader import Reader
from labels_matter.study.network import Layers


def sweep(
    *,
    weights: Path,
    images: Mapping[str, tuple[Selection, Path | None]],
    layers: Layers | None,
    run: Run,
    swept: Swept,
    output: Path,
    threads: int = 1,
    gpu: bool = False,
) -> None:
    """Each set of `images` comes with its table of leaks. With no `layers`, it takes the epochs."""
    reader = Reader(weights, threads, gpu)
    opened = {name: (selection.open(), leaks) for name, (selection, leaks) in images.items()}

    def points() -> Iterator[tuple[str | int, Sets]]:
        if layers:
            read = {name: layers_of(reader, *one, layers) for name, one in opened.items()}
            for layer in list(read["train"]):
                yield layer, {name: found.pop(layer) for name, found in read.items()}
        else:
            for epoch in reader.snapshots():
                yield epoch, {k: features_of(reader, v[0], k, v[1]) for k, v in opened.items()}

    write_sweep(points(), run, swept, output)
