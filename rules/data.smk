STORES = {one.selection.store.stem: one.source for one in pictures.values()}


# A store's name is a digest of its content and of the code that decodes, so it needs no stamp.
rule decode:
    input:
        lambda w: sources.awaited(*STORES[w.key].assets),
    output:
        output=study.cache_dir / "images" / "{key}.h5",
    log:
        study.cache_dir / "logs" / "decode-{key}.log",
    wildcard_constraints:
        key=any_of(STORES),
    params:
        call=step(
            "images.build_store.build_store",
            source=lambda w: STORES[w.key],
            side=study.images.side,
        )["call"],
    threads: 8
    resources:
        **sizes.decoding,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule count_images:
    input:
        LEDGER,
        {pictures[name].selection.store for name in ("train", "test")},
    output:
        table=layout.table("images"),
    log:
        layout.log("count_images"),
    params:
        **step(
            "images.inventory.count_images",
            sets={name: pictures[name].selection for name in ("train", "validation", "test")},
            taxonomy=taxonomy,
        ),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


LEAKS = {one.leaks.stem: one.selection for one in pictures.values() if one.leaks}


rule leakage:
    input:
        LEDGER,
        lambda w: list({pictures["train"].selection.store, LEAKS[w.table].store}),
    output:
        output=layout.table("{table}"),
    log:
        layout.log("{table}"),
    wildcard_constraints:
        table=any_of(LEAKS),
    params:
        **step(
            "images.leakage.search.find_leaks",
            train=pictures["train"].selection,
            validation=pictures["validation"].selection,
            test=lambda w: LEAKS[w.table],
            on_imagenet=study.images.trains_on_imagenet,
        ),
    resources:
        **sizes.leakage,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule toy_word_vectors:
    input:
        LEDGER,
    output:
        output=layout.prepared(TOY_VECTORS),
    log:
        layout.log("toy_word_vectors"),
    params:
        **step("embeddings.toy_meanings.write_toy_word_vectors", taxonomy=taxonomy),
    resources:
        **needs(),
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule label_vectors:
    input:
        LEDGER,
        lambda w: sources.awaited(plan.vectors[w.key].asset),
    output:
        output=layout.prepared("vectors/{key}.h5"),
    log:
        layout.log("label_vectors-{key}"),
    params:
        **step(
            "embeddings.word_vectors.label_vectors",
            asset=lambda w: plan.vectors[w.key].asset,
            labels=lambda w: plan.vectors[w.key].labels,
        ),
    resources:
        **sizes.word_vectors,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule check_layer:
    output:
        output=layout.prepared("layers/{model}.txt"),
    log:
        layout.log("check_layer-{model}"),
    params:
        **step("models.pretrained.check_layer", settings=lambda w: study.pretrained[w.model]),
    localrule: True
    priority: 2
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"
