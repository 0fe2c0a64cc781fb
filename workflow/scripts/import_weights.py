from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.hub import import_weights

    run(import_weights)
