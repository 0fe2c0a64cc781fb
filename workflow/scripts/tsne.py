from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.report.tsne import map_features

    run(map_features)
