# 15,000 Tiny ImageNet pictures over the 116 classes that are THINGS concepts. The mapping in
# wide.tsv is model-labelled. wide_search.yaml holds the search that found `best_labels`.
name: wide
taxonomy: wide.tsv

images:
  size: 56
  stored_size: 64
  train: {kind: tiny_imagenet, part: train, max_per_class: 129}
  test: {kind: tiny_imagenet, part: val}

conditions: [basic, best_labels]
custom_conditions:
  # Name the category, and make pictures as alike as their categories are in SPoSE.
  best_labels:
    title: Best labels
    stages: [[{labels: basic, weight: 0.2}, {similarities: basic, table: spose}]]

encoder:
  widths: [16, 32, 32, 32, 32]

training:
  max_epochs: 40
  augment: [crop, flip]

seeds: [0, 1, 2]
references: [spose, word_vectors]
things_benchmark: {images: things_cc0}
simulation: false
