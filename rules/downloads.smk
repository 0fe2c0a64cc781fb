# These are local rules, since compute nodes often have no network. They have no stamp, since what
# was downloaded stays right when the code changes.

DOWNLOADS = {asset.fingerprint: asset for asset in plan.assets if asset.url}


rule download:
    output: study.cache_dir / "downloads" / "{key}" / "{file}"
    log: study.cache_dir / "logs" / "download-{key}-{file}.log"
    wildcard_constraints: key=any_of(DOWNLOADS), file="[^/]+"
    params: call=step("download", asset=lambda w: DOWNLOADS[w.key])
    localrule: True
    priority: 2
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/download.py"


rule download_pretrained:
    output: output=study.cache_dir / "pretrained" / "{name}.pt"
    log: study.cache_dir / "logs" / "pretrained-{name}.log"
    params: call=step("download_pretrained", model=lambda w: w.name)
    localrule: True
    priority: 1
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/download_pretrained.py"
