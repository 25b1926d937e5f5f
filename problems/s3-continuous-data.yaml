id: S3
title: Continuous data and the mean squared error
source: a standard exercise
statement: |
  An autoencoder is given the reading {{data}} and returns {{reconstructions}}. Score it entry by entry, and find
  how much of the score is due to its worst entry.
conventions: {entries: mean}
given:
  data: [0.5, 1.0, -0.5, 2.0]
  reconstructions: [0.4, 1.2, -0.3, 1.5]
find:
  - residuals
  - entry_errors
  - mse
  - largest_share: max(entry_errors) / sum(entry_errors)
answers:
  residuals: [0.1, -0.2, -0.2, 0.5]
  entry_errors: [0.01, 0.04, 0.04, 0.25]
  mse: 17/200
  largest_share: 74%
discuss:
  - id: negative
    ask: One entry of the input is negative. Why does that need no special case?
    answer: |
      The error depends only on the difference between an entry and its reconstruction, and squares it. Neither
      step cares about the sign of the entry. Only the last activation must be able to reach negative values.
remarks: |
  Squaring makes large misses count for far more than small ones: one entry out of {{d_x}} is behind a share of
  {{largest_share}} of the error, and training will attend to it first.
vary:
  reconstructions: friendly
require:
  - max(abs(residuals)) < 1
