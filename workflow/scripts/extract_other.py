from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.extraction import extract_set

    run(extract_set)
