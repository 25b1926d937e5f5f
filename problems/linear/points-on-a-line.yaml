format: 2
title: Points on a line
source: a standard exercise; the line y = 2x
statement: |
  The points {{data}} lie on a line through the origin. The encoder keeps only the first coordinate. Show that this
  one number is enough, and say what it measures.
conventions: {centre: false}
let:
  slope: 2
given:
  data: [[1, slope], [2, 2*slope], [3, 3*slope]]
  E: [1, 0]
  D: [1, slope]
find:
  - codes
  - reconstructions
  - loss
  - ratio: D[2] / D[1]
  - distance_per_unit_of_code: norm(D)
answers:
  codes: [1, 2, 3]
  reconstructions: [[1, 2], [2, 4], [3, 6]]
  loss: 0
  ratio: 2
  distance_per_unit_of_code: sqrt(5)
remarks: |
  Nothing is lost, because the points had only one degree of freedom. The decoder has learnt the line: the ratio of
  its entries, {{ratio}}, is the slope. The code labels a position on the line but is not a distance; the distance
  from the origin is {{distance_per_unit_of_code}} times the code.
vary:
  slope: {from: -9, to: 9, step: 0.5}
