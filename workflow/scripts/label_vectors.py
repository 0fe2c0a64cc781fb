from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.word_vectors import label_vectors

    run(label_vectors)
