from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.images.inventory import count_images

    run(count_images)
