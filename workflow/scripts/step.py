"""Every rule's script. The rule's `step(...)` names the function that it runs."""

from labels_matter.workflow.job import run_job

run_job(snakemake)  # noqa: F821
