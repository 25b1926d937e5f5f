format: 2
title: A code that ignores small changes
statement: |
  A contractive autoencoder is charged for how fast its code moves when the input does. Find that charge at the point
  {{data}}.
given:
  data: [1, -0.5]
  encoder:
    - {W: [[0.8, 0.6], [-2, 3]], activation: sigmoid}
  D: [[1, 0.5], [-0.5, 1]]
  contraction: 2
answers:
  codes: [0.622459, 0.029312]
  jacobian: [[0.188003, 0.141002], [-0.056906, 0.085359]]
  loss: 0.179245
  penalty: 0.131502
  objective: 0.310748
remarks: |
  A row of the Jacobian is a unit's weights times its slope. So there are two ways to be cheap: small weights, or a
  sigmoid so saturated that even large weights hardly move it.
vary:
  data: friendly
