from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.pretrained import extract_pretrained

    run(extract_pretrained)
