format: 2
title: Shapes and parameters of a convolutional autoencoder
statement: Follow a colour image through the layers, and count what is trained.
conventions: {layout: chw}
let:
  filters: 8
  width: 16
given:
  input_shape: [3, 30, 30]
  encoder:
    - {conv: filters, kernel: 3, stride: 2, padding: 1}
    - batch_norm
    - {max_pool: 2}
    - flatten
    - {dense: width}
  decoder:
    - {dense: 7 * 7 * filters, activation: relu}
    - {reshape: [filters, 7, 7]}
    - {conv_transpose: filters, kernel: 2, stride: 2, activation: relu}
    - {conv_transpose: 3, kernel: 4, stride: 2, activation: sigmoid}
answers:
  layers[1].shape: [8, 15, 15]
  layers[1].parameters: 224
  layers[3].shape: [8, 7, 7]
  layers[5].parameters: 6288
  output_shape: [3, 30, 30]
  parameters: 13843
discuss:
  - id: most
    ask: Which layers hold most of the parameters?
    options: [The dense layers, The convolutions, The batch normalisation, The pooling]
    answer: The dense layers
remarks: |
  The pooling drops the last row and column of an odd image. The decoder only comes back to the input's size because
  its last kernel is wider than its stride.
vary:
  filters: {from: 4, to: 24, step: 1}
  width: {from: 10, to: 40, step: 1}
