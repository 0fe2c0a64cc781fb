from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.analysis.history import tabulate_history

    run(tabulate_history)
