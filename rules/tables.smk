TESTS = plan.features("test")
PROTOTYPES = {run: layout.prototypes(run) for run in plan.runs}
CLUSTERS = {run: layout.work("clustering.json", run) for run in plan.picture_runs}
HISTORIES = {run: layout.model(run, "history.csv") for run in plan.condition_runs}
DISTORTED = {run: layout.work("robustness.npz", run) for run in plan.condition_runs}
SCORED = {"categories": plan.categories, "benchmark": plan.benchmark}
SCORED_FILES = [path for one in SCORED.values() if one for path in one.files]
RSA = {
    name: (layout.dissimilarities(name), plan.features(images))
    for name, (images, _) in plan.rsa_targets.items()
}
BRIDGED = plan.runs_of(plan.bridged)
MORE_VERDICTS = [
    *([layout.work("bridge_verdicts.csv")] if BRIDGED else []),
    *([layout.table("simulation_verdicts")] if study.simulation else []),
]

# The tables whose measures get intervals, and then all that this study has.
SAMPLED = {
    name: layout.sampling(name)
    for name, wanted in {
        "classification": True,
        "clustering": True,
        "clustering_test": True,
        "triplets": True,
        "readouts": study.readouts,
        "rsa": RSA,
        "bridge": BRIDGED,
        "robustness": study.robustness,
    }.items()
    if wanted
}
TABLES = {
    name: layout.table(name)
    for name in (
        *SAMPLED,
        *("confusion", "similarity", "model_similarity", "disagreements", "exclusions"),
        *("photographs", "summary", "contrasts", "undefined", "verdicts"),
        *(["bridge_categories"] if BRIDGED else []),
        *(["history", "images", "leakage"] if plan.trains else []),
        *(["leakage_things"] if THINGS in pictures else []),
    )
}


rule history:
    input:
        HISTORIES.values(),
    output:
        table=layout.table("history"),
    log:
        layout.log("history"),
    params:
        **step("analysis.history.tabulate_history", histories=HISTORIES),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule classification:
    input:
        LEDGER,
        TESTS.values(),
    output:
        table=layout.table("classification"),
        confusion=layout.table("confusion"),
        sampling=layout.sampling("classification"),
    log:
        layout.log("classification"),
    params:
        **analysis("analysis.classification.tabulate_classification", tests=TESTS),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule measure_clustering:
    input:
        LEDGER,
        train=layout.features(ANY_RUN, "train"),
        test=layout.features(ANY_RUN, "test"),
    output:
        output=layout.work("clustering.json", ANY_RUN),
    log:
        layout.log("measure_clustering", ANY_RUN),
    params:
        **analysis(
            "analysis.clustering.measure_clustering",
            run=run_of,
            taxonomy=taxonomy,
            group_level=plan.group_level,
        ),
    resources:
        **sizes.one_run,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule clustering:
    input:
        CLUSTERS.values(),
    output:
        table=layout.table("clustering"),
        sampling=layout.sampling("clustering"),
        test_table=layout.table("clustering_test"),
        test_sampling=layout.sampling("clustering_test"),
    log:
        layout.log("clustering"),
    params:
        **step("analysis.clustering_table.tabulate_clustering", measured=CLUSTERS),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule similarity:
    input:
        PROTOTYPES.values(),
    output:
        table=layout.table("similarity"),
    log:
        layout.log("similarity"),
    params:
        **step("analysis.similarity.tabulate_similarity", prototypes=PROTOTYPES),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule model_similarity:
    input:
        LEDGER,
        TESTS.values(),
    output:
        table=layout.table("model_similarity"),
    log:
        layout.log("model_similarity"),
    params:
        **analysis(
            "analysis.model_similarity.tabulate_model_similarity",
            tests=TESTS,
            distance=study.rsa_distance,
        ),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule triplets:
    input:
        SCORED_FILES,
    output:
        table=layout.table("triplets"),
        disagreements=layout.table("disagreements"),
        exclusions=layout.table("exclusions"),
        photographs=layout.table("photographs"),
        sampling=layout.sampling("triplets"),
    log:
        layout.log("triplets"),
    params:
        **analysis("analysis.triplets.tabulate_triplets", similarity=study.similarity, **SCORED),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule readouts:
    input:
        SCORED_FILES,
    output:
        table=layout.table("readouts"),
        sampling=layout.sampling("readouts"),
    log:
        layout.log("readouts"),
    params:
        **analysis(
            "analysis.triplets.tabulate_readouts",
            similarity=study.similarity,
            readouts=study.readouts,
            **SCORED,
        ),
    resources:
        **sizes.readouts,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule rsa:
    input:
        [path for people, models in RSA.values() for path in (people, *models.values())],
    output:
        table=layout.table("rsa"),
        sampling=layout.sampling("rsa"),
    log:
        layout.log("rsa"),
    params:
        **analysis(
            "analysis.rsa.tabulate_rsa",
            targets=RSA,
            sources={name: target.source for name, (_, target) in plan.rsa_targets.items()},
            distance=study.rsa_distance,
            comparison=study.rsa_comparison,
        ),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule bridge:
    input:
        LEDGER,
        [*plan.features("train", BRIDGED).values(), *plan.features("test", BRIDGED).values()],
    output:
        table=layout.table("bridge"),
        categories=layout.table("bridge_categories"),
        sampling=layout.sampling("bridge"),
        verdicts=layout.work("bridge_verdicts.csv"),
    log:
        layout.log("bridge"),
    params:
        **analysis(
            "analysis.bridge.tabulate_bridge",
            train=plan.features("train", BRIDGED),
            test=plan.features("test", BRIDGED),
            taxonomy=taxonomy,
            settings=study.inference,
        ),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule robustness:
    input:
        DISTORTED.values(),
    output:
        table=layout.table("robustness"),
        sampling=layout.sampling("robustness"),
    log:
        layout.log("robustness"),
    params:
        **step("analysis.robustness.tabulate_robustness", measured=DISTORTED),
    resources:
        **sizes.all_runs,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule summary:
    input:
        SAMPLED.values(),
    output:
        summary=layout.table("summary"),
        contrasts=layout.table("contrasts"),
        undefined=layout.table("undefined"),
    log:
        layout.log("summary"),
    params:
        **step(
            "analysis.summary.summarise",
            sampling=SAMPLED,
            conditions=study.conditions,
            references=[*study.references, *(["spose_fitted"] if study.fit_spose else [])],
            planned=study.contrasts,
        ),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule verdicts:
    input:
        SAMPLED.values(),
        MORE_VERDICTS,
    output:
        output=layout.table("verdicts"),
    log:
        layout.log("verdicts"),
    params:
        **step(
            "analysis.claims.judge_claims",
            sampling=SAMPLED,
            conditions=study.conditions,
            titles=study.titles,
            settings=study.inference,
            appended=MORE_VERDICTS,
        ),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"
