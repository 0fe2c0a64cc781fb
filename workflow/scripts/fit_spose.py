from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.behaviour.spose import fit_spose

    run(fit_spose)
