format: 2
title: The logarithm of zero
source: a standard exercise
statement: A model outputs a probability at the very end of its range, and is wrong. What does the cross-entropy do?
discuss:
  - id: clamp
    ask: Why do libraries clamp the reconstruction before they take its logarithm?
    answer: |
      A sigmoid never reaches either end, but in floating point it rounds to them. One such entry would make the loss
      infinite and the gradient undefined for the whole batch. The clamp caps the cost at a large finite value.
parts:
  says_off:
    title: The pixel is on, and the model is sure that it is off
    given: {data: 1, reconstructions: 0}
    answers: {bce: inf}
  says_on:
    title: The pixel is off, and the model is sure that it is on
    given: {data: 0, reconstructions: 1}
    answers: {bce: inf}
  clamped:
    title: The first case again, with a clamp
    conventions: {clamp: 1e-7}
    given: {data: 1, reconstructions: 0}
    answers: {bce: 7*ln(10)}
    vary:
      clamp: {from: 1e-7, to: 99e-7, step: 1e-7}
remarks: |
  The cross-entropy is infinite at both ends, so a clamp must guard both. With it the same mistake costs
  {{clamped.bce}}: very large beside a typical entry, but a number that training can work with.
