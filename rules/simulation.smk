EVERY_SIMULATION_TABLE = {
    name: layout.table(f"simulation_{name}")
    for name in ("curves", "tests", "components", "readings", "verdicts", "sweep")
} | {"table": layout.table("simulation")}
SIMULATION_TABLES = EVERY_SIMULATION_TABLE if study.simulation else {}


if study.simulation:

    rule simulate:
        input: stamp("simulate")
        output: **{name: SIMULATION_TABLES[name] for name in ("table", "curves", "tests", "components")}
        log: layout.log("simulate")
        params: call=step("simulate", settings=study.simulation)
        resources: **needs()
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/simulate.py"

    rule simulate_readings:
        input: stamp("simulate_readings")
        output: table=SIMULATION_TABLES["readings"], verdicts=SIMULATION_TABLES["verdicts"]
        log: layout.log("simulate_readings")
        params: call=step("simulate_readings", settings=study.simulation)
        resources: **needs()
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/simulate_readings.py"

    rule simulate_sweep:
        input: stamp("simulate_sweep")
        output: table=SIMULATION_TABLES["sweep"]
        log: layout.log("simulate_sweep")
        params: call=step("simulate_sweep", settings=study.simulation)
        resources: **needs()
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/simulate_sweep.py"

    rule simulation_figures:
        input:
            stamp("simulation_figures"),
            **{key: SIMULATION_TABLES[key] for key in ("table", "curves", "components", "readings", "sweep")},
        output:
            folder=report(
                directory(layout.work("simulation")), patterns=["{name}.png"], category="Lupyan (2005)"
            ),
        log: layout.log("simulation_figures")
        params: call=step("simulation_figures")
        resources: **needs()
        conda: "../envs/analysis.yaml"
        script: "../workflow/scripts/simulation_figures.py"
