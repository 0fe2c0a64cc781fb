SIMULATION_TABLES = {
    name: layout.table(f"simulation_{name}")
    for name in ("curves", "tests", "components", "readings", "verdicts", "sweep")
} | {"table": layout.table("simulation")}


rule simulate:
    input:
        LEDGER,
    output:
        **{name: SIMULATION_TABLES[name] for name in ("table", "curves", "tests", "components")},
    log:
        layout.log("simulate"),
    params:
        **step("simulation.replication.replicate", settings=study.simulation),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule simulate_readings:
    input:
        LEDGER,
    output:
        table=SIMULATION_TABLES["readings"],
        verdicts=SIMULATION_TABLES["verdicts"],
    log:
        layout.log("simulate_readings"),
    params:
        **step("simulation.readings.compare_readings", settings=study.simulation),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule simulate_sweep:
    input:
        LEDGER,
    output:
        table=SIMULATION_TABLES["sweep"],
    log:
        layout.log("simulate_sweep"),
    params:
        **step("simulation.sweep.sweep", settings=study.simulation),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule simulation_figures:
    input:
        **{
            name: SIMULATION_TABLES[name]
            for name in ("table", "curves", "components", "readings", "sweep")
        },
    output:
        folder=report(
            directory(layout.work("simulation")),
            patterns=["{name}.png"],
            category="Lupyan (2005)",
        ),
    log:
        layout.log("simulation_figures"),
    params:
        **step("report.simulation_figures.draw_simulation_figures"),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"
