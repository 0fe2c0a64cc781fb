from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.simulation.readings import compare_readings

    run(compare_readings)
