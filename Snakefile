"""Trains one network under different labels, and reports what the labels changed.

The study is config.yaml, or the file given with --configfile. docs/architecture.md explains `stamp`
and `step`.
"""

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"


rule all:
    input:
        layout.root / "report.html",
        lambda _: PUBLISHED.values(),
    default_target: True


if plan.trains:

    include: "rules/data.smk"
    include: "rules/train.smk"
    include: "rules/features.smk"


if plan.race:

    include: "rules/search.smk"


include: "rules/downloads.smk"
include: "rules/inputs.smk"
include: "rules/simulation.smk"
include: "rules/tables.smk"
include: "rules/report.smk"
include: "rules/targets.smk"
