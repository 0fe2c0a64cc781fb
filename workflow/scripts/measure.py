from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.analysis.measure import take_measure

    run(take_measure)
