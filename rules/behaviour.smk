rule import_judgments:
    input:
        LEDGER,
        lambda w: sources.awaited(*sources.judgment_assets(plan.judgment_files[w.name])),
    output:
        output=layout.judgments("{name}"),
    log:
        layout.log("judgments-{name}"),
    wildcard_constraints:
        name=any_of(plan.judgment_files),
    params:
        **step(
            "behaviour.prepare.import_judgments",
            also=lambda w: sources.judgment_assets(plan.judgment_files[w.name]),
            settings=lambda w: plan.judgment_files[w.name],
            path=lambda w: sources.judgments(plan.judgment_files[w.name]).path,
            concepts=lambda w: sources.concepts(plan.judgment_files[w.name]),
            taxonomy=lambda w: taxonomy if w.name in plan.judgments else None,
        ),
    resources:
        **needs(mem_mb=2000),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule simulate_judgments:
    input:
        LEDGER,
        embedding=layout.features(SPOSE, "categories"),
    output:
        output=layout.judgments("{name}"),
    log:
        layout.log("judgments-{name}"),
    wildcard_constraints:
        name=any_of(plan.simulated),
    params:
        **analysis(
            "behaviour.prepare.simulate_judgments",
            settings=lambda w: plan.simulated[w.name],
            taxonomy=taxonomy,
            group_level=plan.group_level,
        ),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule fit_spose:
    input:
        judgments=layout.judgments("{name}"),
    output:
        output=layout.root / "spose_fitted" / "{name}.h5",
        held_out=layout.held_out("{name}"),
    log:
        layout.log("fit_spose-{name}"),
    params:
        **step("behaviour.spose.fit_spose", settings=study.fit_spose),
    resources:
        **needs(mem_mb=4000, minutes=120),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule import_dissimilarities:
    input:
        LEDGER,
        lambda w: sources.awaited(*plan.rsa_assets(w.name)),
        lambda w: plan.rsa_pictures(w.name),
    output:
        output=layout.dissimilarities("{name}"),
    log:
        layout.log("dissimilarities-{name}"),
    params:
        **step(
            "behaviour.matrices.prepare_dissimilarities",
            also=lambda w: (plan.rsa_assets(w.name), plan.borrowed_for(w)),
            target=lambda w: plan.rsa_targets[w.name][1],
            paths=lambda w: [asset.path for asset in plan.rsa_assets(w.name)],
            store=lambda w: plan.rsa_pictures(w.name),
        ),
    resources:
        **needs(mem_mb=2000),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


if study.experiment:

    rule experiment:
        input:
            LEDGER,
            # For its check that every exemplar is among the test pictures.
            layout.table("images"),
            sources.awaited(*pictures["test"].source.assets),
        output:
            # Not the folder, which Snakemake would delete with the answers that people keep in it.
            layout.root / "experiment" / "index.html",
        log:
            layout.log("experiment"),
        params:
            **step(
                "behaviour.export.export_experiment",
                also=(study.experiment.jspsych.file_name, study.experiment.jspsych_preload.file_name),
                settings=study.experiment,
                taxonomy=taxonomy,
                group_level=plan.group_level,
                source=pictures["test"].source,
                finder=plan.finder,
                output=layout.root / "experiment",
            ),
        localrule: True  # it downloads jsPsych
        conda:
            "../envs/analysis.yaml"
        script:
            "../workflow/scripts/step.py"
