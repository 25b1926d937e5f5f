format: 2
title: A small image through a convolution and back
statement: |
  A convolution with stride 2 turns a 4 × 4 image into a 2 × 2 code, and a transposed convolution grows it back. Pass
  the image through, and find the gradient for each kernel.
conventions: {entries: mean}
given:
  input_shape: [4, 4]
  data: [[1, 3, 2, 0], [2, 1, 0, 4], [0, 2, 1, 3], [3, 1, 2, 1]]
  encoder:
    - {conv: 1, W: [[0.5, -0.5], [1, 0.25]], b: -0.5, stride: 2, activation: relu}
  decoder:
    - {conv_transpose: 1, W: [[0.5, 1], [0.25, 0.75]], stride: 2}
answers:
  codes: [[0.75, 1.5], [1.75, 0.75]]
  loss: 2.348145
  layers[2].grad_W: [[-0.160156, -0.195313], [-0.830078, -0.552734]]
  layers[1].grad_W: [[-1.132813, -2.5625], [-1.753906, -1.457031]]
remarks: |
  Every block of the reconstruction is a multiple of the same kernel. So however long it trains, this model can only
  draw one pattern, brighter in some places than in others.
