from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.behaviour.read import import_judgments

    run(import_judgments)
