format: 2
title: A code from a codebook
statement: Swap each encoding for the nearest entry of the codebook. Then find the objective, and how the codebook moves.
given:
  data: [[1, 3], [5, 1]]
  encoder:
    - {W: [[1, 0], [0, 0.5]]}
    - {codebook: [[0, 1], [3, 0], [2, 3]], commitment: 0.25}
  D: [[1, 0], [0, 2]]
answers:
  distances: [[1.25, 6.25, 3.25], [25.25, 4.25, 15.25]]
  nearest: [1, 2]
  loss: 3.5
  penalty: 55/16
  grad_codebook: [[-1, -0.5], [-2, -0.5], [0, 0]]
remarks: An entry that no point chooses gets no gradient, and so may never come into use.
