# Do English and Mandarin group names shape different features? The tiny study's pictures and
# settings, with a condition for each language. The Mandarin labels are model-translated.
name: mandarin
taxonomy: mandarin.tsv
levels: [superordinate, superordinate_zh]

images:
  size: 56
  stored_size: 64
  train: {kind: tiny_imagenet, part: train}
  test: {kind: tiny_imagenet, part: val}

# The preset uses the study's `word_vectors`, which are fastText's English ones by default.
conditions: [superordinate_vectors, mandarin_vectors]
custom_conditions:
  mandarin_vectors:
    title: Mandarin superordinate vectors
    stages:
      - vectors: superordinate_zh
        word_vectors: https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.zh.300.vec.gz

encoder:
  widths: [16, 32, 32, 32, 32]
training:
  max_epochs: 40
  augment: [crop, flip]

seeds: [0, 1, 2]
references: [spose, word_vectors, vgg16_early]
things_benchmark: {images: things_cc0}
judgments: [simulated]
readouts: [centred, learned]
rsa: [images_92]
