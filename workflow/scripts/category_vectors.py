from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.tables import category_vectors

    run(category_vectors)
