from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.concept_vectors import concept_vectors

    run(concept_vectors)
