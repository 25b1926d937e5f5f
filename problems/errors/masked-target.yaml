format: 2
title: Scoring only what was hidden
statement: |
  A model is shown {{data}}, in which two entries have been hidden, and is to give back {{target}}. Only the hidden entries
  are scored.
conventions: {entries: mean}
given:
  data: [2, 0, 1, 0]
  target: [2, 3, 1, -1]
  mask: [0, 1, 0, 1]
  E: [0.5, 0.5, 1, 0]
  D: [1, 1, 0.5, 0.5]
find: [reconstructions, loss, grad_D]
answers:
  reconstructions: [2, 2, 1, 1]
  loss: 2.5
  grad_D: [0, -2, 0, 4]
vary:
  E: {from: -1, to: 1, step: 0.5}
  D: {from: -1, to: 1, step: 0.5}
