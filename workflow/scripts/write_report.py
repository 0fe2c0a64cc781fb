from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.report.provenance import report_study

    run(report_study)
