format: 2
title: The gradient through the bottleneck
source: a standard exercise
statement: |
  The smallest autoencoder has one weight in each half: $w$ encodes and $u$ decodes, so that $z = wx$ and
  $\hat{x} = uz$. The encoder never sees the error. How does it learn?
parts:
  general:
    title: In symbols
    symbols: [x, w, u]
    given: {data: x, E: w, D: u}
    answers:
      layers[2].grad_out: -2*(x - u*w*x)
      layers[1].grad_out: -2*(x - u*w*x)*u
      grad_E: -2*(x - u*w*x)*u*x
    remarks: |
      Each answer adds one link to the chain:
      $$\frac{\partial L}{\partial w}
      = \frac{\partial L}{\partial \hat{x}} \cdot \frac{\partial \hat{x}}{\partial z} \cdot \frac{\partial z}{\partial w}
      = -2(x - \hat{x}) \cdot u \cdot x.$$
  perfect:
    title: At a perfect reconstruction
    given: {data: 1, E: 1, D: 1}
    answers: {grad_E: 0}
  nudged:
    title: With a weaker decoder
    given: {data: 1, E: 1, D: 0.5}
    answers: {reconstructions: 0.5, grad_E: -1/2}
    vary:
      D: {from: 0.05, to: 0.95, step: 0.01}
remarks: |
  The error reaches the encoder only through the decoder's weight. Where nothing is missed the gradient is zero;
  where the reconstruction falls short it is {{nudged.grad_E}}, so a step of descent makes $w$ larger.
