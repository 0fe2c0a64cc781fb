from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.behaviour.matrices import prepare_dissimilarities

    run(prepare_dissimilarities)
