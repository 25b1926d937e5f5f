format: 2
title: Points away from the origin
statement: |
  These points do not have mean zero. Find their scatter about the mean, and then the best linear model with a code of
  {{d_z}} entry, in which each half has a bias.
conventions: {centre: true}
given:
  data: [[5, 3], [1, 1], [4, 4], [2, 0]]
  d_z: 1
answers:
  mean: [3, 2]
  scatter: [[10, 8], [8, 10]]
  optimum.E: [1/sqrt(2), 1/sqrt(2)]
  optimum.layers[1].b: -5/sqrt(2)
  optimum.layers[2].b: [3, 2]
  optimum.loss: 0.5
vary:
  data: friendly
