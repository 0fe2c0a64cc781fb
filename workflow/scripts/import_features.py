from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.tables import import_features

    run(import_features)
