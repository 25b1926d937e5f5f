id: hw
given:
  data: [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]]
  E: [1, 0]
  D: [1, 0]
find: [loss, "repairs[1].loss"]
discuss: [{id: why, ask: "Why?"}]
