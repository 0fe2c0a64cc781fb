from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.levels import list_groupings

    run(list_groupings)
