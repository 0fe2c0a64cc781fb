from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.embeddings.picture_labels import import_picture_labels

    run(import_picture_labels)
