from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.analysis.prototypes import make_prototypes

    run(make_prototypes)
