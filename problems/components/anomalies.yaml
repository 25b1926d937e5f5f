format: 2
title: Which new reading is an anomaly?
statement: |
  Two measurements on different scales were taken of five healthy machines: {{data}}. Keep one principal component of
  the standardised readings, and flag any new reading whose error is over the threshold.
conventions: {standardise: n}
given:
  data: [[1, 10], [3, 50], [5, 40], [7, 70], [9, 80]]
  E: eigenvectors[1]
  tied: true
  new_data: [[6, 55], [2, 75]]
  threshold: mean(errors) + 2 * std(errors)
answers:
  deviations: [2.828427, 24.494897]
  eigenvalues: [1.923760, 0.076240]
  threshold: 0.258037
  new.errors: [0.011165, 2.165865]
  new.anomalies: [0, 1]
ask:
  threshold: Find the threshold, two standard deviations (over $n$) above the mean error of the healthy machines.
remarks: |
  Neither measurement of the second new machine is unusual by itself. It is the pair that breaks the pattern, and that
  is what a reconstruction error sees.
