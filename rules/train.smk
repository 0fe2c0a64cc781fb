# A card that PyTorch cannot use fails this one job, and not every training on each of its tries.
rule check_gpu:
    output:
        output=temp(GPU_CHECKED),
    log:
        layout.log("check_gpu"),
    params:
        **step("models.kernels.check_gpu"),
    retries: 0
    priority: 3
    resources:
        gpu=GPU,
        **needs(2000),
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"


rule check_inputs:
    input:
        plan.prepared,
    output:
        touch(layout.prepared(CHECKED)),
    localrule: True


rule train_model:
    input:
        LEDGER,
        pictures["train"].selection.store,
        training_inputs,
    output:
        weights=layout.model(ANY_RUN),
        history=layout.model(ANY_RUN, "history.csv"),
    log:
        layout.log("train", ANY_RUN),
    wildcard_constraints:
        model=any_of(plan.stages),
        seed=r"\d+",
    params:
        **step(
            "models.training.train_model",
            model=lambda w: w.model,
            recipe=lambda w: plan.recipe(run_of(w)),
            precision_record=layout.root / "models" / "precision.txt",
            code=lambda w: plan.training_code(w.model),
        ),
    # Trainings side by side are quicker than threads, and a seed then gives the same weights
    # however many cores there are.
    threads: 1
    resources:
        gpu=GPU,
        **sizes.training,
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"
