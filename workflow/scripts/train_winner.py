from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.search.heats import train_winner

    run(train_winner)
