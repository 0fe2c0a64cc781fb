# For `snakemake --profile profiles/slurm`. Edit the three lines marked EDIT. Each job's memory and
# minutes follow the size of the study's data, and grow on a retry. docs/cluster.md has the rest.

default-resources:
  # slurm_account: my_project  # EDIT, if you have no default account
  # slurm_partition: cpu  # EDIT, if the default partition is not the one for CPU jobs
  turn: 1  # see `groups`

set-resources:
  train_model: &training
    slurm_partition: gpu  # EDIT: the partition with GPUs, as `sinfo -o "%P %G"` lists them
    gpu: 1  # 0 on a cluster with none; where the site wants --gres, `gres: "gpu:1"` instead
    # A minute's warning before the time limit, in which the job clears up after itself.
    slurm_extra: "'--signal=TERM@60'"
  race: *training
  train_winner: *training
  check_gpu: *training  # one short job, which tries the card before any training is submitted
  # These read each picture once. Four cores do that sooner than most GPU queues move.
  extract: {gpu: 0}
  extract_other: {gpu: 0}
  extract_pretrained: {gpu: 0}
  distort: {gpu: 0}
  sweep: {gpu: 0}

set-threads:
  train_model: 1  # 8 on a cluster with no GPUs
  race: 1
  train_winner: 1
  decode: 8
  extract: 4
  extract_other: 4
  extract_pretrained: 4
  distort: 4
  sweep: 4

executor: slurm
jobs: 100
local-cores: 2  # for downloads, which run on the login node
retries: 3
keep-going: true
rerun-incomplete: true
latency-wait: 60
show-failed-logs: true
slurm-requeue: true  # after pre-emption or a node's failure
slurm-status-command: squeue  # the workflow adds what accounting knows, if there is any

# Short jobs share an allocation, since queueing takes longer than they do. They run in it one after
# another. `turn` tells Snakemake so, and it then adds up their minutes, and not their memory.
resources:
  turn: 1
set-resource-scopes:
  turn: local
group-components:
  prepare: 100
  measure: 4
groups:
  count_images: prepare
  leakage: prepare
  toy_word_vectors: prepare
  label_vectors: prepare
  concept_vectors: prepare
  toy_spose_features: prepare
  spose_features: prepare
  import_judgments: prepare
  simulate_judgments: prepare
  import_dissimilarities: prepare
  split_judgments: prepare
  category_vectors: prepare
  picture_labels: prepare
  import_features: prepare
  list_groupings: prepare

  extract: measure
  extract_other: measure
  reconstruct: measure
  distort: measure
  make_prototypes: measure
  measure_clustering: measure
  tsne: measure
  sweep: measure
  sweep_reference: measure

  simulate: simulation
  simulate_readings: simulation
  simulate_sweep: simulation
  simulation_figures: simulation

  history: tables
  classification: tables
  clustering: tables
  similarity: tables
  model_similarity: tables
  triplets: tables
  readouts: tables
  rsa: tables
  bridge: tables
  robustness: tables
  nearest_prototype: tables
  layers: tables
  epochs: tables
  search: tables
  summary: tables
  verdicts: tables
  paper_tables: tables
  draw_figures: tables
  publish: tables
  write_report: tables
