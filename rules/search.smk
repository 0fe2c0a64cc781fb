race = plan.race
ROUNDS = any_of(range(1, len(race.epochs) + 1))


rule race:
    input: stamp("race"), race.heat_inputs, lambda w: first_checks(not (layout.root / "search").exists())
    output: output=race.heat("{round}", "{entrant}")
    log: layout.log("search/round{round}-{entrant}")
    benchmark: layout.benchmark("search/round{round}-{entrant}")
    wildcard_constraints: round=ROUNDS, entrant=rf"{any_of(race.stages)}|place\.\d+"
    params: call=stamps.step("race", Step("race", race.of_heat), race.of_heat(race.example))
    threads: 1
    resources: gpu=GPU, **sizes.training
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/race.py"


rule rank:
    input: stamp("rank"), race.ranking_inputs
    output: output=race.ranking("{round}")
    log: layout.log("search/rank{round}")
    wildcard_constraints: round=ROUNDS
    params: call=stamps.step("rank", Step("rank", race.of_ranking), race.of_ranking(race.example))
    resources: **needs(mem_mb=2000, minutes=len(race.candidates) / 10)
    conda: "../envs/analysis.yaml"
    script: "../workflow/scripts/rank.py"


rule train_winner:
    input: stamp("train_winner"), lambda w: race.finalists.files, ranking=race.result
    output: weights=update(layout.model(ANY_RUN)), history=layout.model(ANY_RUN, "history.csv")
    log: layout.log("train", ANY_RUN)
    benchmark: layout.benchmark("train", ANY_RUN)
    wildcard_constraints: model=WINNER, seed=r"\d+"
    params:
        call=step(
            "train_winner",
            entrants=lambda w: race.finalists,
            chosen_on=study.chosen_on,
            seed=lambda w: int(w.seed),
            snapshots=study.snapshots,
            precision_record=layout.precision,
        ),
    threads: 1
    resources: gpu=GPU, **sizes.training
    conda: "../envs/models.yaml"
    script: "../workflow/scripts/train_winner.py"
