from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.report.paper_tables import write_paper_tables

    run(write_paper_tables)
