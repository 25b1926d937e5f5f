format: 2
title: A gradient handed down
statement: |
  This autoencoder feeds a larger network, which hands back the gradient at its output. Carry that gradient to both
  weight matrices.
given:
  data: [1, 2]
  encoder:
    - {W: [[0.5, 0.25]], activation: silu}
  D: [1, 2]
  layers[2].grad_out: [0.5, -1]
answers:
  codes: 0.731059
  grad_D: [0.365529, -0.731059]
  layers[1].grad_out: -1.5
  grad_E: [-1.391506, -2.783012]
vary:
  data: friendly
  D: friendly
