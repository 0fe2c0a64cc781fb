from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.images.build_store import build_store

    run(build_store)
