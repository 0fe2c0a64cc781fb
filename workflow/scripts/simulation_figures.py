from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.report.simulation_figures import draw_simulation_figures

    run(draw_simulation_figures)
