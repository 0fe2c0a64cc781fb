from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.search.rankings import rank

    run(rank)
