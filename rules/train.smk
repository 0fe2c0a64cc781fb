# A card that PyTorch cannot use fails this one job, and not every training on each of its tries.
rule check_gpu:
    output: output=temp(GPU_CHECKED)
    log: layout.log("check_gpu")
    params: call=step("check_gpu")
    retries: 0
    priority: 3
    resources: gpu=GPU, **needs(2000)
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/check_gpu.py"


rule train_model:
    input: stamp("train_model"), training_inputs
    # With `update`, Snakemake leaves the old weights in place until there are new ones.
    output: weights=update(layout.model(ANY_RUN)), history=layout.model(ANY_RUN, "history.csv")
    log: layout.log("train", ANY_RUN)
    benchmark: layout.benchmark("train", ANY_RUN)
    wildcard_constraints: model=any_of(plan.stages), seed=r"\d+"
    params:
        call=step(
            "train_model",
            model=lambda w: w.model,
            recipe=lambda w: plan.recipe(run_of(w)),
            code=lambda w: code_digest(TRAINING, plan.recipe(run_of(w))),
            snapshots=lambda w: study.snapshots if w.model in study.conditions else (),
            precision_record=layout.precision,
        ),
    # Trainings side by side are quicker than threads, and a seed then gives the same weights
    # however many cores there are.
    threads: 1
    resources: gpu=GPU, **sizes.training
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/train_model.py"
