format: 2
title: Counting parameters
statement: |
  A dense autoencoder takes {{pixels}} pixels through a hidden layer of {{hidden}} units to a code of {{code}}, and
  back the same way.
let:
  pixels: 784
  hidden: 128
  code: 32
given:
  widths: [pixels, hidden, code, hidden, pixels]
answers:
  parameters: 209968
  compression: 49/2
parts:
  shared:
    title: With tied weights
    statement: Now the decoder reuses the encoder's weights, but keeps biases of its own.
    given: {tied: true}
    answers:
      parameters: 105520
remarks: |
  Nearly all the parameters sit next to the input and the output. Tying saves {{parameters - shared.parameters}} of
  them: half of the weights, and none of the biases.
vary:
  hidden: [64, 100, 128, 200, 256, 300, 400, 512]
  code: [2, 8, 10, 16, 20, 32]
