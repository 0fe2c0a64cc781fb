STORES = {one.selection.store: one for one in (*images.values(), *(plan.race.images.values() if plan.race else ()))}
STORE = {path.stem: path for path in STORES}
LEAKS = {one.leaks.stem: one.selection for one in images.values() if one.leaks}


# A store's name is a digest of its content and of the code that decodes. So one that exists is
# current, and needs neither a stamp nor its downloads.
rule decode:
    input: lambda w: [] if STORE[w.key].exists() else plan.files.awaited(*STORES[STORE[w.key]].source.assets)
    output: output=study.cache_dir / "images" / "{key}.h5"
    log: study.cache_dir / "logs" / "decode-{key}.log"
    benchmark: study.cache_dir / "logs" / "decode-{key}.tsv"
    wildcard_constraints: key=any_of(STORE)
    params: call=step("decode", source=lambda w: STORES[STORE[w.key]].source, side=lambda w: STORES[STORE[w.key]].side)
    threads: 8
    resources: **sizes.decoding
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/decode.py"


rule leakage:
    input:
        stamp("leakage"),
        lambda w: list({images["train"].selection.store, LEAKS[w.table].store}),
    output: output=layout.table("{table}")
    log: layout.log("{table}")
    benchmark: layout.benchmark("{table}")
    wildcard_constraints: table=any_of(LEAKS)
    params:
        call=step(
            "leakage",
            train=images["train"].selection,
            validation=images["validation"].selection,
            test=lambda w: LEAKS[w.table],
            on_imagenet=study.has_seen_imagenet,
        ),
    resources: **sizes.leakage
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/leakage.py"


if study.experiment:

    rule experiment:
        input:
            stamp("experiment"),
            layout.table("images"),  # for its check that every exemplar is a test image
            plan.files.awaited(*images["test"].source.assets),
        # Not the folder, which Snakemake would delete with the answers that people keep in it.
        output: layout.root / "experiment" / "index.html"
        log: layout.log("experiment")
        params:
            call=step(
                "experiment",
                also=(study.experiment.jspsych.file_name, study.experiment.jspsych_preload.file_name),
                settings=study.experiment,
                taxonomy=plan.listed,
                group_level=plan.group_level,
                source=images["test"].source,
                finder=plan.finder,
                output=layout.root / "experiment",
            ),
        localrule: True  # it downloads jsPsych
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/experiment.py"
