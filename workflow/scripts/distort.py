from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.robustness import measure_robustness

    run(measure_robustness)
