format: 2
title: One matrix used twice
statement: |
  A binary pattern {{data}} passes through a sigmoid autoencoder whose decoder is the transpose of its encoder. Find
  the gradient for the one shared matrix, and take a step.
conventions: {error: bce}
given:
  data: [1, 0, 1]
  tied: true
  encoder:
    - {W: [[0.6, -0.4, 0.2]], activation: sigmoid}
  decoder:
    - {activation: sigmoid}
  learning_rate: 0.5
answers:
  codes: 0.689974
  reconstructions: [0.602043, 0.431437, 0.534444]
  loss: 1.698598
  grad_E: [-0.382489, 0.297681, -0.429131]
  descent[1].E: [0.791245, -0.548840, 0.414565]
  parameters: 3
remarks: |
  A tied weight acts in both halves, so its gradient is the sum of two shares. Where the input is off the encoder's
  share is zero, yet the weight still learns, through the decoder.
vary:
  encoder: friendly
