# One run of each model stands for it in the figures.
FIRST_RUNS = {run.model: run for run in reversed(plan.image_runs)}
MAPS = {model: layout.work("tsne.csv", run) for model, run in FIRST_RUNS.items()}
RECONSTRUCTIONS = {
    model: layout.work("reconstructions.npz", FIRST_RUNS[model])
    for model, stage in plan.stages.items()
    if model in study.conditions and stage.has_decoder
}
SHAPED = {n: TABLES[n] for n in ("summary", "classification", "photographs", "rsa") if n in TABLES}
# What the report's steps need in order to name and arrange the models.
MODELS = {
    "conditions": study.conditions,
    "references": study.references,
    "titles": study.titles,
    "from_spose": list(plan.simulated),
    "measures": study.measures,
}
# Folders that users open and add to. Each is made in work/, and then copied by `publish`.
PUBLISHED = {f: layout.root / f / MARKER for f in FOLDERS if study.simulation or f != "simulation"}


rule tsne:
    input: stamp("tsne"), features=layout.features(ANY_RUN, "train")
    output: output=layout.work("tsne.csv", ANY_RUN)
    log: layout.log("tsne", ANY_RUN)
    params: call=step("tsne")
    resources: **sizes.one_run
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/tsne.py"


rule paper_tables:
    input: stamp("paper_tables"), SHAPED.values()
    output:
        output=report(
            directory(layout.work("tables/paper")), patterns=["{name}.csv"], category="Tables"
        ),
        headline=layout.root / "headline.txt",
    log: layout.log("paper_tables")
    params: call=step("paper_tables", tables=SHAPED, models=MODELS)
    resources: **needs()
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/paper_tables.py"


rule draw_figures:
    input: stamp("draw_figures"), [*TABLES.values(), *MAPS.values(), *RECONSTRUCTIONS.values()]
    output:
        output=report(directory(layout.work("figures")), patterns=["{name}.png"], category="Figures"),
    log: layout.log("draw_figures")
    params:
        call=step(
            "draw_figures",
            tables=TABLES,
            maps=MAPS,
            reconstructions=RECONSTRUCTIONS,
            taxonomy=plan.listed,
            group_level=plan.group_level,
            models=MODELS,
        ),
    resources: **needs(mem_mb=2000)
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/draw_figures.py"


rule publish:
    input: stamp("publish"), made=layout.work("{folder}")
    output: done=layout.root / "{folder}" / MARKER
    log: layout.log("publish/{folder}")
    wildcard_constraints: folder=any_of(PUBLISHED)
    params: call=step("publish")
    resources: **needs()
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/publish.py"


rule write_report:
    input:
        stamp("write_report"),
        [*TABLES.values(), *SIMULATION_TABLES.values(), *plan.features("test").values(), *PREPARED],
        [*rules.paper_tables.output, *PUBLISHED.values()],
        figures=rules.draw_figures.output.output,
        simulation_figures=[layout.work("simulation")] if study.simulation else [],
    output: output=report(layout.root / "report.html", category="Report"), methods=layout.root / "methods.md"
    log: layout.log("write_report")
    params:
        call=step(
            "write_report",
            study=study,
            taxonomy=plan.listed,
            tables=TABLES,
            simulation_tables=list(SIMULATION_TABLES.values()),
            tests=plan.features("test"),
            test_images=images["test"].selection if plan.trains else None,
            assets=plan.assets,
            trials=plan.pretraining,
            circular=plan.scoring.circular.models,
            papers_taxonomy=ROOT / "studies" / "paper.tsv",
            models=MODELS,
        ),
    resources: **needs(mem_mb=2000)
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/write_report.py"
