from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.behaviour.observers import simulate_judgments

    run(simulate_judgments)
