# The paper's design at laptop size: 30 Tiny ImageNet classes in 10 groups. No account is needed.
name: tiny
taxonomy: tiny.tsv

images:
  size: 56
  stored_size: 64
  train: {kind: tiny_imagenet, part: train}
  test: {kind: tiny_imagenet, part: val}

conditions:
  - autoencoder
  - contrastive
  - basic
  - superordinate
  - basic_and_superordinate
  - basic_then_superordinate
  - superordinate_then_basic
  - basic_vectors
  - superordinate_vectors
  - untrained
  - shuffled_superordinate
  - autoencoder_with_labels

encoder:
  widths: [16, 32, 32, 32, 32]
training:
  max_epochs: 40
  augment: [crop, flip]

seeds: [0, 1, 2]
references: [spose, word_vectors, vgg16_early]

# People's choices among new concepts, and simulated observers' among the trained categories.
things_benchmark: {images: things_cc0}
judgments: [simulated]
readouts: [centred, learned]
rsa: [images_92]
