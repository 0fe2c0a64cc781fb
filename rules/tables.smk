MEASURES = {measure: given for measure in study.all_measures if (given := measure.inputs(plan))}
SAMPLED = {name: layout.sampling(name) for measure in MEASURES for name in measure.sampled_tables}
HISTORIES = {run: layout.model(run, "history.csv") for run in plan.condition_runs}
MORE_VERDICTS = [
    *(layout.work(name) for measure in MEASURES for name in measure.verdict_files),
    *([layout.table("simulation_verdicts")] if study.simulation else []),
]
TABLES = {
    name: layout.table(name)
    for name in (
        *(name for measure in MEASURES for name in measure.tables),
        *("summary", "contrasts", "undefined", "verdicts"),
        *(["history", "images", *LEAKS] if plan.trains else []),
        *(["groupings"] if plan.generated else []),
    )
}
# With those that this study does not have, and an earlier run may have left.
EVERY_TABLE = [
    *TABLES,
    *(name for measure in study.all_measures for name in measure.tables),
    *(path.stem for path in EVERY_SIMULATION_TABLE.values()),
    *("history", "images", "leakage", "leakage_things", "groupings"),
]


rule make_prototypes:
    input:
        stamp("make_prototypes"),
        lambda w: [path for path in plan.prototype_inputs(run_of(w)).values() if path],
    output: output=layout.prototypes(ANY_RUN)
    log: layout.log("prototypes", ANY_RUN)
    params:
        call=step(
            "make_prototypes",
            train=lambda w: plan.prototype_inputs(run_of(w))["train"],
            test=lambda w: plan.prototype_inputs(run_of(w))["test"],
            categories=lambda w: plan.prototype_inputs(run_of(w))["categories"],
            taxonomy=taxonomy,
        ),
    resources: **sizes.one_run
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/make_prototypes.py"


rule measure_clustering:
    input:
        stamp("measure_clustering"),
        train=layout.features(ANY_RUN, "train"),
        test=layout.features(ANY_RUN, "test"),
    output: output=layout.work("clustering.json", ANY_RUN)
    log: layout.log("measure_clustering", ANY_RUN)
    benchmark: layout.benchmark("measure_clustering", ANY_RUN)
    params: call=step("measure_clustering", run=run_of, taxonomy=taxonomy, group_level=plan.group_level)
    resources: **sizes.one_run
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/measure_clustering.py"


rule sweep_reference:
    input: stamp("sweep_reference"), lambda w: paths_in([reference_files(w), plan.swept])
    output: output=layout.sweep("layers", ANY_RUN)
    log: layout.log("sweep-layers", ANY_RUN)
    wildcard_constraints: model=any_of(study.pretrained), seed=str(NO_SEED)
    params:
        call=step(
            "sweep_reference",
            files=reference_files,
            layers=lambda w: study.pretrained[w.model].layer,
            run=run_of,
            swept=plan.swept,
        ),
    resources: **sizes.sweep
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/sweep_reference.py"


# A rule for each measure: classification, clustering, triplets, rsa and so on.
for measure, given in MEASURES.items():

    rule:
        name: measure.kind
        input: stamp(measure.kind), measure.files(given)
        output: measure.outputs(layout)
        log: layout.log(measure.kind)
        benchmark: layout.benchmark(measure.kind)
        params: call=step(measure.kind, "measure", measure=measure, given=given, layout=layout)
        resources: **sizes.all_runs(measure.minutes_a_run(given))
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/measure.py"


if plan.trains:

    rule history:
        input: stamp("history"), HISTORIES.values()
        output: table=layout.table("history")
        log: layout.log("history")
        params: call=step("history", histories=HISTORIES)
        resources: **needs()
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/history.py"


rule summary:
    input: stamp("summary"), SAMPLED.values()
    output: **{name: TABLES[name] for name in ("summary", "contrasts", "undefined")}
    log: layout.log("summary")
    params:
        call=step(
            "summary",
            sampling=SAMPLED,
            conditions=study.conditions,
            references=[*study.references, *([SPOSE_FITTED] if study.fit_spose else [])],
            planned=study.contrasts,
        ),
    resources: **needs()
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/summary.py"


rule verdicts:
    input: stamp("verdicts"), SAMPLED.values(), MORE_VERDICTS
    output: output=TABLES["verdicts"]
    log: layout.log("verdicts")
    params:
        call=step(
            "verdicts",
            sampling=SAMPLED,
            conditions=study.conditions,
            titles=study.titles,
            settings=study.inference,
            appended=MORE_VERDICTS,
        ),
    resources: **needs()
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/verdicts.py"
