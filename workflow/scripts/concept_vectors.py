from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.things_concepts import concept_vectors

    run(concept_vectors)
