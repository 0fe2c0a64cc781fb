from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.behaviour.export import export_experiment

    run(export_experiment)
