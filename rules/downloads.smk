from labels_matter.workflow.refreshing import refresh_before_running

refresh_before_running(workflow, sources)

# Local rules, since compute nodes often have no network.

DOWNLOADS = {asset.fingerprint: asset for asset in plan.assets if asset.url}


rule download:
    output:
        study.cache_dir / "downloads" / "{key}" / "{file}",
    log:
        study.cache_dir / "logs" / "download-{key}-{file}.log",
    wildcard_constraints:
        key=any_of(DOWNLOADS),
        file="[^/]+",
    params:
        # With no stamp: what was downloaded stays right when the code changes.
        call=step("io.download.download", asset=lambda w: DOWNLOADS[w.key])["call"],
    localrule: True
    priority: 2
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule download_pretrained:
    output:
        output=study.cache_dir / "pretrained" / "{name}.pt",
    log:
        study.cache_dir / "logs" / "pretrained-{name}.log",
    params:
        call=step("models.hub.fetch_weights", model=lambda w: w.name)["call"],
    localrule: True
    priority: 1
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"
