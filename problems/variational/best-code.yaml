format: 2
title: One draw, and the best code
statement: |
  Estimate the KL term from the one draw {{epsilon}}, and compare it with its exact value. Then find the diagonal code
  that gives this point its highest ELBO.
given:
  data: [3, 2, 0]
  D: [[1, 1], [1, 0], [0, 1]]
  decoder_variance: 1
  mu: [1, 1]
  sigma: [0.5, 1]
  epsilon: [1, -1]
answers:
  sampled_kl: 0.818147
  kl: 1.318147
  best_code.mu: [1.5, 0.5]
  best_code.variance: [1/3, 1/3]
vary:
  data: friendly
  mu: {from: -2, to: 2, step: 0.5}
  decoder_variance: [0.5, 1, 2]
