format: 2
title: The power method
statement: Multiply by {{S}} three times, and scale each product so that its largest entry is 1.
conventions: {normalise: largest}
given:
  S: [[5, 2], [2, 2]]
  power_start: [1, 1]
find: [power]
answers:
  power[1].vector: [1, 4/7]
  power[2].value: 43/7
  power[3].vector: [1, 0.501931]
  power[3].value: 6.023256
remarks: |
  The values approach the largest eigenvalue, {{eigenvalues[1]}}. Each step cuts the error by about the ratio of the two
  eigenvalues.
vary:
  S: friendly
