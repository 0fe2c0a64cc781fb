# A rule for each kind of input that the study has: import_judgments, label_vectors and so on.
# workflow/preparations.py lists their jobs, which `labels-matter check` runs too.
for kind, example in {one.rule: one for one in PREPARATIONS.values()}.items():

    rule:
        name: kind
        input:
            stamp(kind),
            lambda w: plan.files.awaited(*PREPARATIONS[w.file].assets),
            lambda w: list(PREPARATIONS[w.file].after),
        output: output=layout.root / "{file}"
        log: layout.log("{file}")
        wildcard_constraints: file=any_of(f for f, one in PREPARATIONS.items() if one.rule == kind)
        params:
            call=stamps.step(
                kind,
                Step(kind, lambda w: PREPARATIONS[w.file].arguments, also=lambda w: PREPARATIONS[w.file].assets),
                example.arguments
            ),
        resources: **sizes.preparation(kind)
        localrule: example.needs_torch
        priority: 2
        conda: "../envs/models.yaml" if example.needs_torch else "../envs/analysis.yaml"
        script: "../workflow/scripts/{params.call.rule}.py"


rule check_inputs:
    input: PREPARED
    output: touch(CHECKED)
    localrule: True


rule fit_spose:
    input: stamp("fit_spose"), judgments=layout.judgments("{name}")
    output:
        output=layout.root / "spose_fitted" / "{name}.h5",
        held_out=layout.held_out("{name}"),
    log: layout.log("fit_spose-{name}")
    benchmark: layout.benchmark("fit_spose-{name}")
    params: call=step("fit_spose", settings=study.fit_spose)
    resources: **needs(mem_mb=4000, minutes=120)
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/fit_spose.py"
