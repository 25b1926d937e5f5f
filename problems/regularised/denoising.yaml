format: 2
title: Learning to remove noise
statement: |
  A denoising autoencoder sees a damaged copy of each point, and is scored against the clean one. The clean points
  are {{data}}.
given:
  data: [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]]
discuss:
  - id: identity
    ask: The code is as wide as the input in the last part. Why is the identity no longer the best model?
    answer: |
      The identity passes all of the noise on. Shrinking a direction loses a little signal and removes some noise,
      and for a small shrinkage the gain always outweighs the loss.
parts:
  masked:
    title: Given corruptions
    statement: The second entry of every point is knocked out before the model sees it.
    given:
      corrupted: data * diag(1, 0)
      E: [1, 0]
      D: [1, 0.5]
    answers:
      reconstructions: [[1, 0.5], [2.2, 1.1], [-1, -0.5], [-2.2, -1.1]]
      loss: 137/100
  gaussian:
    title: Gaussian noise, in closed form
    statement: Instead, independent Gaussian noise is added to each entry. Find the best linear model.
    given: {noise: 1, d_z: 2}
    answers:
      optimum.map: [[173/250, 18/125], [18/125, 76/125]]
      optimum.loss: 13/10
remarks: |
  Noise does the work of a bottleneck. The best model passes a fraction $\lambda / (\lambda + \nu)$ of each principal
  direction, so it trusts most the directions in which the data vary most.
