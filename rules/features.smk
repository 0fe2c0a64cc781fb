TRAIN, TEST = images["train"], images["test"]
OTHER_SETS = [name for name in images if name not in PARTS]


rule extract:
    input:
        stamp("extract"),
        {TRAIN.selection.store, TEST.selection.store},
        weights=layout.model(ANY_RUN),
        leaks=TEST.leaks,
    output: train=layout.features(ANY_RUN, "train"), test=layout.features(ANY_RUN, "test")
    log: layout.log("extract", ANY_RUN)
    benchmark: layout.benchmark("extract", ANY_RUN)
    wildcard_constraints: model=any_of(study.conditions), seed=r"\d+"
    params: call=step("extract", train_images=TRAIN.selection, test_images=TEST.selection)
    resources: gpu=GPU, **sizes.extraction
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/extract.py"


rule extract_other:
    input: stamp("extract_other"), lambda w: images[w.images].files, weights=layout.model(ANY_RUN)
    output: output=layout.features(ANY_RUN, "{images}")
    log: layout.log("extract-{images}", ANY_RUN)
    benchmark: layout.benchmark("extract-{images}", ANY_RUN)
    wildcard_constraints: model=any_of(study.conditions), seed=r"\d+", images=any_of(OTHER_SETS)
    params:
        call=step(
            "extract_other",
            images=lambda w: images[w.images].selection,
            set_name=lambda w: w.images,
            leaks=lambda w: images[w.images].leaks,
        ),
    resources: gpu=GPU, **sizes.extraction
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/extract_other.py"


rule extract_pretrained:
    input:
        stamp("extract_pretrained"),
        layout.trial("{model}"),
        lambda w: images[w.images].files + plan.files.awaited(*images[w.images].source.assets),
        weights=lambda w: plan.pretrained_weights(w.model),
    output: output=layout.features(ANY_RUN, "{images}")
    log: layout.log("extract-{images}", ANY_RUN)
    benchmark: layout.benchmark("extract-{images}", ANY_RUN)
    wildcard_constraints: model=any_of(study.pretrained), seed=str(NO_SEED), images=any_of(images)
    params:
        call=step(
            "extract_pretrained",
            settings=lambda w: study.pretrained[w.model],
            source=lambda w: images[w.images].source,
            images=lambda w: images[w.images].selection,
            set_name=lambda w: w.images,
            leaks=lambda w: images[w.images].leaks,
        ),
    threads: 8
    resources: gpu=GPU, **sizes.pretrained
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/extract_pretrained.py"


rule reconstruct:
    input: stamp("reconstruct"), TEST.selection.store, weights=layout.model(ANY_RUN), leaks=TEST.leaks
    output: output=layout.work("reconstructions.npz", ANY_RUN)
    log: layout.log("reconstruct", ANY_RUN)
    params: call=step("reconstruct", images=TEST.selection)
    resources: **sizes.extraction
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/reconstruct.py"


rule distort:
    input: stamp("distort"), TEST.selection.store, weights=layout.model(ANY_RUN), leaks=TEST.leaks
    output: output=layout.work("robustness.npz", ANY_RUN)
    log: layout.log("distort", ANY_RUN)
    benchmark: layout.benchmark("distort", ANY_RUN)
    params: call=step("distort", images=TEST.selection, settings=study.robustness)
    resources: gpu=GPU, **sizes.extraction
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/distort.py"


rule sweep:
    input:
        stamp("sweep"),
        lambda w: list(dict.fromkeys(path for name in plan.measured_sets for path in images[name].files)),
        lambda w: paths_in(plan.swept),
        weights=layout.model(ANY_RUN),
    output: output=layout.sweep("{table}", ANY_RUN)
    log: layout.log("sweep-{table}", ANY_RUN)
    benchmark: layout.benchmark("sweep-{table}", ANY_RUN)
    wildcard_constraints: model=any_of(study.conditions), seed=r"\d+", table="layers|epochs"
    params:
        call=step(
            "sweep",
            images={name: (images[name].selection, images[name].leaks) for name in plan.measured_sets},
            layers=lambda w: study.layers if w.table == "layers" else None,
            run=run_of,
            swept=plan.swept,
        ),
    resources: gpu=GPU, **sizes.sweep
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/sweep.py"
