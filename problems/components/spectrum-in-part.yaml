format: 2
title: What one singular value tells
statement: |
  A centred table has {{n}} rows and {{d_x}} columns, whose variances add up to {{total_variance}}. Its largest singular
  value is {{singular_values[1]}}.
given:
  n: 8
  d_x: 3
  total_variance: 24
  singular_values[1]: 12
  d_z: 1
find: ['eigenvalues[1]', 'explained[1]', optimum.loss]
answers:
  eigenvalues[1]: 18
  explained[1]: 3/4
  optimum.loss: 6
vary:
  total_variance: {from: 20, to: 50}
  singular_values[1]: [10, 12, 14, 16]
