from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.behaviour.parts import split_judgments

    run(split_judgments)
