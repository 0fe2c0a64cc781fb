from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.trials import check_encoder

    run(check_encoder)
