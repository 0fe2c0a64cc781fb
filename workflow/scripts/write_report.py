from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.report.page import write_report

    run(write_report)
