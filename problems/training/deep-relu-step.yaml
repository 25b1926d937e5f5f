format: 2
title: One step through a deep ReLU autoencoder
statement: |
  Pass the point {{data}} through the four layers below. Then carry the error back, and take one step of gradient
  descent. Watch what happens to the unit that ReLU silences.
conventions: {factor: 1/2}
given:
  data: [1, 0.5, 1]
  encoder:
    - {W: [[0.5, 0.4, 0.3], [-0.6, 0.2, 0.1]], b: [0, 0.1], activation: relu}
    - {W: [[0.8, 0.5]], b: 0.2, activation: relu}
  decoder:
    - {W: [[1], [0.5]], b: [0, 0.1], activation: relu}
    - {W: [[0.6, 0.4], [0.2, 0.2], [0.9, -0.2]], b: 0}
  learning_rate: 0.1
answers:
  codes: 1
  reconstructions: [0.84, 0.32, 0.78]
  loss: 0.0532
  layers[4].grad_W: [[-0.16, -0.096], [-0.18, -0.108], [-0.22, -0.132]]
  layers[1].grad_W: [[-0.2864, -0.1432, -0.2864], [0, 0, 0]]
  descent[1].layers[1].W: [[0.52864, 0.41432, 0.32864], [-0.6, 0.2, 0.1]]
  descent[1].loss: 0.003914
remarks: |
  The second unit of the first layer is silent, so its row of the gradient is zero and its weights do not move. A
  unit that is silent on every point can never recover. The step takes the loss from {{loss}} to {{descent[1].loss}}.
vary:
  data: {from: 0.4, to: 1.5, step: 0.1}
