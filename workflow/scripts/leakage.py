from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.images.leakage.search import find_leaks

    run(find_leaks)
