rule data:
    input: PREPARED, plan.published_weights.values()


rule train:
    input: [layout.model(run) for run in plan.condition_runs if plan.trains]


rule features:
    input: list(plan.feature_files())


rule prototypes:
    input: [layout.prototypes(run) for run in plan.runs]


rule tables:
    input: TABLES.values(), rules.paper_tables.output, PUBLISHED["tables/paper"]


rule figures:
    input: PUBLISHED["figures"], PUBLISHED.get("simulation", [])


rule report:
    input: rules.write_report.output, PUBLISHED.values()


rule simulation:
    input: simulation_files


with startup.refusing():
    stamps.check_steps()


onstart:
    locks.disown()
    keep_weights(workflow)
    set_aside_outdated(stamps, EVERY_TABLE)


onsuccess:
    startup.show_results(workflow, layout)
