format: 2
title: A code as wide as the input
source: a standard exercise
statement: |
  Two linear autoencoders are given the same centred cloud, {{data}}. Compare what each loses, and what each can
  tell you about the cloud.
given:
  data: [[3, -1], [1, -3], [-3, 1], [-1, 3]]
discuss:
  - id: why
    ask: One of the two models has the lower loss. Why has it learnt less?
    answer: |
      With a code as wide as the input, the identity gives zero loss on *any* data, so its weights say nothing about
      these points. The narrow code cannot copy; to do well it must find the direction in which the cloud is long.
parts:
  wide:
    title: A code of width two
    given:
      E: identity(2)
      D: identity(2)
    answers:
      reconstructions: [[3, -1], [1, -3], [-3, 1], [-1, 3]]
      loss: 0
      bottleneck: complete
  narrow:
    title: The best code of width one
    given:
      E: eigenvectors[1]
      D: eigenvectors[1]
    answers:
      reconstructions: [[2, -2], [2, -2], [-2, 2], [-2, 2]]
      loss: 2
      explained: [4/5, 1/5]
remarks: |
  A low loss is only evidence of learning when copying is impossible. The narrow code loses {{narrow.loss}}, and in
  return it names the direction that carries a share of {{narrow.explained[1]}} of the variance.
