format: 2
title: A heavy KL term switches a unit off
statement: |
  The points have the covariance matrix {{S}}. Find the likeliest linear Gaussian model of width 1. Then find the best
  linear VAE of width 2, for two weights of its KL term.
given:
  S: [[5, 4], [4, 5]]
  d_z: 1
answers:
  ppca.variance: 1
  ppca.D: [2, 2]
parts:
  light:
    given: {d_z: 2, kl_weight: 1}
    answers: {optimum.loss: 1, optimum.kl: 1.791759}
  heavy:
    given: {d_z: 2, kl_weight: 4}
    answers: {optimum.loss: 3, optimum.kl: 0.752039}
remarks: |
  A direction is only worth a unit if its variance is above half the weight. Below that, the unit is left at the prior
  and says nothing about the point, however wide the code is.
vary:
  S: friendly
