format: 2
title: Keeping most units quiet
statement: |
  A sigmoid encoder has given the codes below for a batch, and the reconstruction loss is {{loss}}. Charge the model
  for units that are too active, in each of two ways.
given:
  codes: [[0.9, 0.1, 0.1], [0.7, 0.1, 0.2], [0.8, 0.3, 0], [0.6, 0.3, 0.1]]
  loss: 0.42
parts:
  target:
    title: A target activity
    given: {sparsity_target: 0.1, sparsity_weight: 3}
    answers:
      sparsity_kl: [0.951350, 0.036690, 0]
      penalty: 2.964121
      objective: 3.384121
    vary:
      sparsity_weight: {from: 1, to: 6, step: 0.5}
  absolute:
    title: An L1 penalty
    given: {l1: 0.5}
    answers:
      penalty: 21/40
      objective: 189/200
remarks: |
  The divergence leaves a unit alone once its mean activity is on target, and falls almost wholly on the unit that
  is nearly always on. The L1 penalty pushes every activity towards zero, however small it is already.
vary:
  loss: {from: 0.2, to: 0.9, step: 0.01}
