format: 2
title: One pass through a variational autoencoder
statement: |
  Two linear heads turn the pattern {{data}} into the mean and the log-variance of a Gaussian code. Draw the code
  with the given $\epsilon$, decode it, and find the objective and its gradient for the mean's head.
conventions: {error: bce}
given:
  data: [1, 0, 1]
  mu_head: {W: [[0.5, -0.2, 0.3], [0.1, 0.4, -0.6]]}
  log_variance_head: {W: [[-0.4, 0.1, -0.2], [0.3, 0.2, 0.1]]}
  epsilon: [0.5, -1]
  decoder:
    - {W: [[1, -0.5], [-0.8, 0.3], [0.6, -1]], activation: sigmoid}
answers:
  mu: [0.8, -0.5]
  log_variance: [-0.6, 0.4]
  sample: [1.170409, -1.721403]
  loss: 0.418362
  kl: 0.565318
  objective: 0.983680
  mu_head.grad_W: [[0.483530, 0, 0.483530], [-0.303752, 0, -0.303752]]
remarks: |
  The two terms pull against each other. The loss, {{loss}}, would like a mean far from zero and no spread; the
  divergence, {{kl}}, would like every input to give the same standard normal.
vary:
  mu_head: friendly
  log_variance_head: friendly
  epsilon: {from: -1.5, to: 1.5, step: 0.1}
