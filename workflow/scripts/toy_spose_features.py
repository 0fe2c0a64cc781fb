from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.toy_meanings import write_toy_embedding

    run(write_toy_embedding)
