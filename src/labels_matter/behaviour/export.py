"""Exporting the odd-one-out experiment as a folder that any web server, or JATOS, can serve."""

import json
import re
import tarfile
from importlib.resources import files
from itertools import chain
from pathlib import Path

from labels_matter.behaviour.answer_files import FORMAT
from labels_matter.behaviour.design import deal
from labels_matter.behaviour.submissions import PLACEHOLDER
from labels_matter.common.errors import InputError
from labels_matter.images.build_store import decode_all
from labels_matter.images.decoding import encode
from labels_matter.images.exemplars import find_exemplars
from labels_matter.images.sources.source import Entry, Source, list_entries
from labels_matter.io.assets import Asset, Finder
from labels_matter.io.download import download
from labels_matter.io.files import written_aside
from labels_matter.study.digests import digest
from labels_matter.study.experiment import JSPSYCH_CHECKSUM, PRELOAD_CHECKSUM, Experiment
from labels_matter.study.taxonomy import Taxonomy

_SCRIPT, _STYLE = "package/dist/index.browser.min.js", "package/css/jspsych.css"


def export_experiment(
    settings: Experiment,
    taxonomy: Taxonomy,
    group_level: str | None,
    source: Source,
    output: Path,
    finder: Finder,
) -> None:
    """Write the experiment into the folder `output`, with its images from `source`.

    Whatever else people keep in that folder stays.
    """
    if "exemplar" not in taxonomy.ids:
        raise InputError(
            "The experiment shows one picture of each category. Add a column 'exemplar' to the "
            "taxonomy, with the file name of one of each category's images."
        )
    shown = _exemplars(taxonomy, source)
    exemplars = dict(zip(taxonomy.basic, (entry.image for entry in shown), strict=True))
    cropped = chain.from_iterable(decode_all(shown, settings.picture_size, 1, source.place))
    # The files are numbered, so that participants cannot read the labels in their names.
    images = {f"pictures/{n}.jpg": encode(one, "JPEG", quality=92) for n, one in enumerate(cropped)}
    jspsych = finder.find(settings.jspsych, JSPSYCH_CHECKSUM)
    preload = finder.find(settings.jspsych_preload, PRELOAD_CHECKSUM)
    lists = deal(settings.design, taxonomy, group_level).tolist()
    described = {
        "format": FORMAT,
        # A browser resumes a session only if the same trials are still being served.
        "id": digest(list(exemplars.items()), lists),
        **settings.model_dump(exclude={"design", "jspsych", "jspsych_preload", "picture_size"}),
        "placeholder": PLACEHOLDER,
        "items": taxonomy.basic,
        "exemplars": exemplars,
        "pictures": list(images),
        "lists": lists,
    }
    contents = {
        **images,
        "jspsych/jspsych.js": _member(jspsych, _SCRIPT),
        "jspsych/jspsych.css": _member(jspsych, _STYLE),
        "jspsych/plugin-preload.js": _member(preload, _SCRIPT),
        "design.js": f"const EXPERIMENT = {json.dumps(described)};\n".encode(),
        **{file.name: file.read_bytes() for file in (files(__package__) / "page").iterdir()},
    }
    for name in _earlier_images(output) - set(images):
        (output / name).unlink(missing_ok=True)
    for name, content in contents.items():
        with written_aside(output / name) as aside:
            aside.write_bytes(content)


def _earlier_images(output: Path) -> set[str]:
    """The image files that the last export wrote, as its design.js lists them."""
    design = output / "design.js"
    listed = re.findall(rb'"(pictures/\d+\.jpg)"', design.read_bytes()) if design.exists() else []
    return {name.decode() for name in listed}


def _exemplars(taxonomy: Taxonomy, source: Source) -> list[Entry]:
    entries = list_entries(source)
    basic = dict(zip(source.categories or (), taxonomy.basic, strict=True))
    rows = find_exemplars(
        taxonomy, [entry.image for entry in entries], [basic[entry.category] for entry in entries]
    )
    return [entries[row] for row in rows]


def _member(package: Asset, name: str) -> bytes:
    download(package)
    try:
        with tarfile.open(package.path) as archive:
            return archive.extractfile(name).read()  # type: ignore[union-attr]
    except (tarfile.TarError, KeyError, EOFError):
        raise InputError(f"{package.path} is not an npm tarball that holds {name}.") from None
