format: 2
title: How far is the bound from the evidence?
statement: |
  A linear decoder with Gaussian noise is simple enough to know its posterior exactly. For the point {{data}} and the
  given code, find the ELBO, the log-evidence and the gap between them.
given:
  data: [3, 1]
  D: [2, 1]
  decoder_variance: 1
  mu: 1
  variance: 0.25
answers:
  log_likelihood: -2.962877
  kl: 0.818147
  elbo: -3.781024
  log_evidence: -3.650423
  posterior.mu: 7/6
  posterior.covariance: 1/6
  elbo_gap: 0.130601
remarks: |
  The gap, {{elbo_gap}}, is the price of a code that is not the posterior. Give the code the posterior's mean and
  variance, and the bound meets the evidence.
vary:
  data: friendly
  mu: [0.5, 1, 1.5]
