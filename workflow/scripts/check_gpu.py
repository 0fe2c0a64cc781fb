from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.models.kernels import check_gpu

    run(check_gpu)
