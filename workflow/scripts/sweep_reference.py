from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.analysis.sweeps import sweep_reference

    run(sweep_reference)
