format: 2
title: Two directions cannot pass through one number
source: a standard exercise
statement: |
  The points {{data}} are at right angles, and the code is a single number. The model below treats both points alike.
  Find what it loses, and whether any other could do better.
conventions: {centre: false, points: sum}
let:
  a: 1
given:
  data: [[a, 0], [0, a]]
  E: [1/sqrt(2), 1/sqrt(2)]
  D: transpose(E)
find: [reconstructions, errors, loss, eigenvalues, elbow]
answers:
  reconstructions: [[1/2, 1/2], [1/2, 1/2]]
  errors: [1/2, 1/2]
  loss: 1
  S: identity(2) / 2
  eigenvalues: [1/2, 1/2]
  elbow: [1, 0]
discuss:
  - id: floor
    ask: Why is there a floor under the loss, whichever direction the code takes?
    answer: |
      Every reconstruction lies on one line through the origin, and no such line holds both points. Here $S$ is a
      multiple of the identity, so turning the line gains on one point exactly what it loses on the other.
parts:
  centred:
    title: With the mean removed
    statement: Now subtract the mean before encoding.
    conventions: {centre: true}
    answers:
      optimum.loss: 0
remarks: |
  The error of {{loss}} is forced by the width, not by poor training: every direction ties. Centring changes the
  problem, since any two points lie on a line once it need not pass through the origin.
vary:
  a: {from: 0.2, to: 9, step: 0.2}
