OTHER_SETS = [name for name in pictures if name not in ("train", "validation", "test")]


rule extract:
    input:
        {pictures[name].selection.store for name in ("train", "test")},
        weights=layout.model(ANY_RUN),
        leaks=pictures["test"].leaks,
    output:
        train=layout.features(ANY_RUN, "train"),
        test=layout.features(ANY_RUN, "test"),
    log:
        layout.log("extract", ANY_RUN),
    wildcard_constraints:
        model=any_of(study.conditions),
        seed=r"\d+",
    params:
        **step(
            "models.extraction.extract_study_sets",
            train_images=pictures["train"].selection,
            test_images=pictures["test"].selection,
        ),
    resources:
        gpu=GPU,
        **sizes.extraction,
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"


rule extract_other:
    input:
        lambda w: pictures[w.images].files,
        weights=layout.model(ANY_RUN),
    output:
        output=layout.features(ANY_RUN, "{images}"),
    log:
        layout.log("extract-{images}", ANY_RUN),
    wildcard_constraints:
        model=any_of(study.conditions),
        seed=r"\d+",
        images=any_of(OTHER_SETS),
    params:
        **step(
            "models.extraction.extract_set",
            images=lambda w: pictures[w.images].selection,
            set_name=lambda w: w.images,
            leaks=lambda w: pictures[w.images].leaks,
        ),
    resources:
        gpu=GPU,
        **sizes.extraction,
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"


rule extract_pretrained:
    input:
        LEDGER,
        layout.prepared("layers/{model}.txt"),
        lambda w: pictures[w.images].files + sources.awaited(*pictures[w.images].source.assets),
        weights=lambda w: plan.pretrained_weights(w.model),
    output:
        output=layout.features(ANY_RUN, "{images}"),
    log:
        layout.log("extract-{images}", ANY_RUN),
    wildcard_constraints:
        model=any_of(study.pretrained),
        seed=str(NO_SEED),
        images=any_of(pictures),
    params:
        **step(
            "models.pretrained.extract_pretrained",
            settings=lambda w: study.pretrained[w.model],
            source=lambda w: pictures[w.images].source,
            images=lambda w: pictures[w.images].selection,
            set_name=lambda w: w.images,
            leaks=lambda w: pictures[w.images].leaks,
        ),
    resources:
        gpu=GPU,
        **sizes.pretrained,
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"


rule reconstruct:
    input:
        pictures["test"].selection.store,
        weights=layout.model(ANY_RUN),
        leaks=pictures["test"].leaks,
    output:
        output=layout.work("reconstructions.npz", ANY_RUN),
    log:
        layout.log("reconstruct", ANY_RUN),
    params:
        **step("models.extraction.reconstruct", images=pictures["test"].selection),
    resources:
        **sizes.extraction,
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"


rule distort:
    input:
        pictures["test"].selection.store,
        weights=layout.model(ANY_RUN),
        leaks=pictures["test"].leaks,
    output:
        output=layout.work("robustness.npz", ANY_RUN),
    log:
        layout.log("distort", ANY_RUN),
    params:
        **step(
            "models.robustness.measure_robustness",
            images=pictures["test"].selection,
            settings=study.robustness,
        ),
    resources:
        gpu=GPU,
        **sizes.extraction,
    conda:
        "../envs/models.yaml"
    script:
        "../workflow/scripts/step.py"


rule word_vector_features:
    input:
        LEDGER,
        lambda w: sources.awaited(sources.vectors("basic").asset),
    output:
        output=layout.features(WORD_VECTORS, "categories"),
    log:
        layout.log("features", WORD_VECTORS),
    params:
        **step(
            "embeddings.word_vectors.label_vectors",
            asset=lambda w: sources.vectors("basic").asset,
            labels=taxonomy.basic,
        ),
    resources:
        **sizes.word_vectors,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


rule concept_vectors:
    input:
        LEDGER,
        lambda w: sources.awaited(sources.vectors("basic").asset, plan.concepts),
    output:
        output=layout.features(WORD_VECTORS, THINGS),
    log:
        layout.log("features-things", WORD_VECTORS),
    params:
        **step(
            "embeddings.concept_vectors.concept_vectors",
            also=lambda w: plan.concepts,
            asset=lambda w: sources.vectors("basic").asset,
            concepts=lambda w: plan.concepts.path,
        ),
    resources:
        **sizes.word_vectors,
    conda:
        "../envs/analysis.yaml"
    script:
        "../workflow/scripts/step.py"


if study.spose == TOY:

    rule toy_spose_features:
        input:
            LEDGER,
        output:
            output=layout.features(SPOSE, "categories"),
        log:
            layout.log("features", SPOSE),
        params:
            **step("embeddings.toy_meanings.write_toy_embedding", taxonomy=taxonomy),
        resources:
            **needs(),
        conda:
            "../envs/analysis.yaml"
        script:
            "../workflow/scripts/step.py"

else:

    rule spose_features:
        input:
            LEDGER,
            lambda w: sources.awaited(*sources.spose()),
        output:
            output=layout.features(SPOSE, "{images}"),
        log:
            layout.log("features-{images}", SPOSE),
        wildcard_constraints:
            images=any_of(["categories", THINGS]),
        params:
            **step(
                "embeddings.spose.spose_vectors",
                also=lambda w: sources.spose(),
                embedding=lambda w: sources.spose()[0].path,
                concepts=lambda w: sources.spose()[1].path,
                taxonomy=lambda w: None if w.images == THINGS else taxonomy,
            ),
        resources:
            **needs(),
        conda:
            "../envs/analysis.yaml"
        script:
            "../workflow/scripts/step.py"
