from labels_matter.workflow.job import job

with job(globals()) as run:
    from labels_matter.analysis.claims import judge_claims

    run(judge_claims)
