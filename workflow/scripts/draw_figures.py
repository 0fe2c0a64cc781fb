from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.report.figures import draw_figures

    run(draw_figures)
