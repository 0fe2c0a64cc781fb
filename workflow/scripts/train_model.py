from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.training import train_model

    run(train_model)
