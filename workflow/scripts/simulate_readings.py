from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.simulation.many_corpora import compare_readings

    run(compare_readings)
