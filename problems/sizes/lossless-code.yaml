format: 2
title: How narrow can a lossless code be?
source: a standard exercise
statement: |
  An image is {{side}} pixels on each side, and each pixel has one of {{levels}} shades. Each slot of the code holds
  one of {{code_levels}} values. How many slots does it take to tell every possible image apart?
let:
  side: 8
given:
  d_x: side^2
  levels: 16
  code_levels: 256
answers:
  input_bits: 256
  code_bits: 8
  min_d_z: 32
discuss:
  - id: floor
    ask: Why can no amount of training beat this floor, and how do real autoencoders get below it?
    answer: |
      With fewer codes than images, two images share a code, and the decoder can return only one of them. Real
      autoencoders do not try to keep every possible image: only the tiny share that looks like their data.
parts:
  coarse:
    title: With coarser slots
    statement: Now a slot holds only as many values as a pixel does.
    given: {code_levels: levels}
    answers: {min_d_z: 64}
remarks: |
  Width alone is not capacity: what counts is slots times bits. With slots no finer than the pixels the code needs
  {{coarse.min_d_z}} of them, and compresses nothing.
vary:
  side: {from: 5, to: 20, step: 1}
  levels: [4, 16, 32, 64]
