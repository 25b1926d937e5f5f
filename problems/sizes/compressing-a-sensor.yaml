format: 2
title: Compressing a sensor window
source: a standard exercise
statement: |
  A wristband samples {{channels}} motion channels {{rate}} times a second. Each window of {{seconds}} seconds is
  flattened into one input, and must be sent as a code of {{d_z}} numbers. Size the autoencoder and choose its loss.
let:
  channels: 6
  rate: 50
  seconds: 2
given:
  d_x: channels * rate * seconds
  d_z: 24
  data_kind: continuous
answers:
  d_x: 600
  compression: 25
  suggested_loss: mse
discuss:
  - id: why
    ask: Give the reason for your choice of loss.
    answer: |
      Accelerations are real numbers of either sign with no upper bound. The cross-entropy reads its inputs as
      probabilities, which these are not. The squared error is what Gaussian measurement noise calls for.
remarks: |
  The input's width is a product of everything that is recorded. Squeezing it by a factor of {{compression}} can
  work only because neighbouring samples, and the channels, move together.
vary:
  channels: {from: 3, to: 9, step: 1}
  rate: [20, 25, 40, 50, 100]
  d_z: [10, 12, 16, 20, 24, 32]
