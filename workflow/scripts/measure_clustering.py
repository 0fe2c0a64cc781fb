from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.analysis.clustering import measure_clustering

    run(measure_clustering)
