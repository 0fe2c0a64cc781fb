# The wide study with the search that found its `best_labels`: 37 candidates, raced at 28 px.
name: wide_search
taxonomy: wide.tsv

images:
  size: 56
  stored_size: 64
  train: {kind: tiny_imagenet, part: train, max_per_class: 129}
  test: {kind: tiny_imagenet, part: val}

conditions: [basic]

encoder:
  widths: [16, 32, 32, 32, 32]

training:
  max_epochs: 40
  augment: [crop, flip]

seeds: [0, 1, 2]
references: [spose, word_vectors]
things_benchmark: {images: things_cc0}
simulation: false

groupings:
  spose: {from: spose, groups: [2, 3, 5, 10, 20, 40]}
  words: {from: word_vectors, groups: [3, 10, 20, 40]}
  wordnet: {from: wordnet, depth: [4, 5, 6]}

# Each generated level is a candidate, with its random control, and so is each of these.
custom_conditions:
  word_targets: {stages: [{vectors: basic}]}
  spose_targets: {stages: [&vectors {vectors: basic, table: spose}]}
  spose_unscaled: {stages: [{<<: *vectors, scaled: false}]}
  word_similarities: {stages: [{similarities: basic}]}
  spose_similarities: {stages: [&similarities {similarities: basic, table: spose}]}
  spose_products: {stages: [{<<: *similarities, scaled: false}]}
  vectors_and_similarities: {stages: [[*vectors, *similarities]]}
  basic_and_similarities: {stages: [[{labels: basic, weight: 0.2}, *similarities]]}
  groups_and_vectors: {stages: [[{labels: spose_10, weight: 0.3}, *vectors]]}
  groups_then_vectors: {stages: [{labels: spose_5}, *vectors]}
  coarse_then_fine: {stages: [{labels: spose_5}, {labels: spose_20}]}

search:
  size: 28
