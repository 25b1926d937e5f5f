format: 2
title: Binary data and the cross-entropy
source: a standard exercise
statement: |
  A pixel is on. One model is confident and right about that, and another is just as confident and wrong. Score
  each with the cross-entropy and with the squared error, and compare how hard the two losses punish the mistake.
let:
  confidence: 0.9
given:
  data: 1
find:
  - bce_ratio: wrong.bce / right.bce
  - mse_ratio: wrong.mse / right.mse
answers:
  bce_ratio: 21.85
  mse_ratio: 81
parts:
  right:
    title: Confident and right
    given: {reconstructions: confidence}
    answers: {bce: 0.105, mse: 0.01}
  wrong:
    title: Confident and wrong
    given: {reconstructions: 1 - confidence}
    answers: {bce: 2.303, mse: 0.81}
remarks: |
  The ratios, {{bce_ratio}} against {{mse_ratio}}, do not show the cross-entropy to be the harsher loss. What does is
  its size: the wrong answer costs {{wrong.bce}} and would grow without bound with more confidence, while a squared
  error can never pass one.
vary:
  confidence: {from: 0.6, to: 0.99, step: 0.01}
