format: 2
title: Two steps with momentum, a point at a time
statement: Train on the points {{data}} in turn, and carry half of each step's momentum into the next.
given:
  data: [[1, 2], [3, 1]]
  E: [0.5, 0.25]
  D: [1, 0.5]
  learning_rate: 0.1
  optimiser: {kind: momentum, beta: 0.5, batch_size: 1}
answers:
  descent[1].E: [0.65, 0.55]
  descent[1].D: [1, 0.8]
  descent[2].D: [1.25, 0.45]
  descent[2].loss: 1.528016
