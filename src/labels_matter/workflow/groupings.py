"""A study's generated levels. They are made as it is planned, and then serve as any level does."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from labels_matter.common.errors import InputError
from labels_matter.io.assets import Asset
from labels_matter.io.files import write_text
from labels_matter.study.addresses import STUDYS_SPOSE, TOY
from labels_matter.study.digests import digest
from labels_matter.study.groupings import RANDOM, WORD_VECTORS, WORDNET, Grouping, level_names
from labels_matter.workflow.code import code_digest
from labels_matter.workflow.input_files import InputFiles
from labels_matter.workflow.problems import Problems
from labels_matter.workflow.stages import no_level

Columns = dict[str, tuple[str, ...]]
Fetch = Callable[[Asset], None]


def generated_levels(files: InputFiles, fetch: Fetch | None, problems: Problems) -> Columns:
    """Each level's labels, with the categories in order of name.

    Without `fetch`, as in a dry run, a level whose source is not downloaded gets stand-ins.
    """
    groupings, written = files.study.all_groupings, files.taxonomy.levels
    names, made = level_names(groupings), Columns()
    for name, grouping in sorted(groupings.items(), key=lambda one: bool(one[1].like)):
        levels = {level: number for level, (own, number) in names.items() if own == name}
        # The stand-ins let the rest of the study be checked.
        rows = range(len(files.written.basic))
        made |= {
            k: tuple(files.taxonomy.basic[r % (n or 2)] for r in rows) for k, n in levels.items()
        }
        with problems.under(f"groupings.{name}"):
            if taken := [level for level in levels if level in written]:
                raise InputError(f"The taxonomy has a level {taken[0]!r} already. Rename one.")
            like = _models(grouping, levels, {**written, **made})
            assets = _sources(grouping, files)
            for asset in assets if fetch else ():
                fetch(asset)  # type: ignore[misc]
            if all(asset.path.exists() for asset in assets):
                made |= _remembered(grouping, levels, assets, like, files)
    return {level: made[level] for level in names}


def _models(grouping: Grouping, levels: Mapping[str, int | None], known: Columns) -> Columns:
    """For each level of a random grouping, the level that it is `like`."""
    if not grouping.like:
        return {}
    models = {k: f"{grouping.like}_{n}" if n else grouping.like for k, n in levels.items()}
    if unknown := [model for model in models.values() if model not in known.keys() - levels]:
        raise InputError(no_level(unknown[0], [level for level in known if level not in levels]))
    return {level: known[model] for level, model in models.items()}


def _sources(grouping: Grouping, files: InputFiles) -> list[Asset]:
    study = files.study
    locations = {
        STUDYS_SPOSE: [study.spose, study.things_concepts],
        WORD_VECTORS: [grouping.word_vectors or study.word_vectors],
        WORDNET: [study.wordnet],
        RANDOM: [],
    }.get(grouping.source, [grouping.source])
    return [] if TOY in locations else list(map(files.find, locations))


def _remembered(
    grouping: Grouping,
    levels: Mapping[str, int | None],
    assets: Sequence[Asset],
    like: Columns,
    files: InputFiles,
) -> Columns:
    """The cache keeps them, since every job on a cluster plans the study again."""
    paths = [asset.path for asset in assets]
    contents = [files.finder.fingerprint({"": path}) for path in paths]
    given = grouping, grouping.source.file_name, levels, contents, like, files.written
    key = digest(*given, code_digest("labels_matter.embeddings.levels"))
    memo = files.study.cache_dir / "groupings" / f"{key}.json"
    try:
        made = json.loads(memo.read_bytes())
    except FileNotFoundError:
        from labels_matter.embeddings.levels import generate  # NumPy and SciPy are slow to import

        made = generate(grouping, levels, paths, like, files.written)
        with suppress(OSError):  # a dry run may be in a folder that cannot be written
            write_text(memo, json.dumps(made))
    return {level: tuple(labels) for level, labels in made.items()}
