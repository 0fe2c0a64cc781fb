from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.hub import fetch_weights

    run(fetch_weights)
