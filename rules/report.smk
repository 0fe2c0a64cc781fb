MAPS = {model: layout.work("tsne.csv", run) for model, run in FIRST_RUNS.items()}
RECONSTRUCTIONS = {
    model: layout.work("reconstructions.npz", FIRST_RUNS[model])
    for model, stage in plan.stages.items()
    if model in study.conditions and stage.has_decoder
}
SHAPED = {name: TABLES[name] for name in ("summary", "classification", "photographs")}
# Folders that users open and add to. Each is made in work/, and then copied by `publish`.
PUBLISHED = {
    folder: layout.root / folder / ".published"
    for folder in ("tables/paper", "figures", *(["simulation"] if study.simulation else []))
}


rule tsne:
    input:
        LEDGER,
        features=layout.features(ANY_RUN, "train"),
    output:
        output=layout.work("tsne.csv", ANY_RUN),
    log:
        layout.log("tsne", ANY_RUN),
    params:
        **analysis("report.tsne.map_features"),
    resources:
        **sizes.one_run,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule paper_tables:
    input:
        SHAPED.values(),
    output:
        output=report(
            directory(layout.work("tables/paper")),
            patterns=["{name}.csv"],
            category="Tables",
        ),
        headline=layout.root / "headline.txt",
    log:
        layout.log("paper_tables"),
    params:
        **step("report.paper_tables.write_paper_tables", tables=SHAPED, **MODELS),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule draw_figures:
    input:
        [*TABLES.values(), *MAPS.values(), *RECONSTRUCTIONS.values()],
    output:
        output=report(
            directory(layout.work("figures")), patterns=["{name}.png"], category="Figures"
        ),
    log:
        layout.log("draw_figures"),
    params:
        **step(
            "report.figures.draw_figures",
            tables=TABLES,
            maps=MAPS,
            reconstructions=RECONSTRUCTIONS,
            taxonomy=taxonomy,
            group_level=plan.group_level,
            **MODELS,
        ),
    resources:
        **needs(mem_mb=2000),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule publish:
    input:
        made=layout.work("{folder}"),
    output:
        done=layout.root / "{folder}" / ".published",
    log:
        layout.log("publish/{folder}"),
    wildcard_constraints:
        folder=any_of(PUBLISHED),
    params:
        **step("workflow.publishing.publish"),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule write_report:
    input:
        [*TABLES.values(), *SIMULATION_TABLES.values(), *TESTS.values(), *plan.prepared],
        rules.paper_tables.output,
        PUBLISHED.values(),
        figures=rules.draw_figures.output.output,
        simulation_figures=[layout.work("simulation")] if study.simulation else [],
    output:
        output=report(layout.root / "report.html", category="Report"),
    log:
        layout.log("write_report"),
    params:
        **step(
            "report.provenance.report_study",
            study=study,
            taxonomy=taxonomy,
            tables=TABLES,
            simulation_tables=list(SIMULATION_TABLES.values()),
            tests=TESTS,
            test_images=pictures["test"].selection if plan.trains else None,
            assets=plan.assets,
            papers_taxonomy=ROOT / "studies" / "paper.tsv",
            from_spose=MODELS["from_spose"],
        ),
    resources:
        **needs(mem_mb=2000),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"
