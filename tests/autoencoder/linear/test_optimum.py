"""The best linear model, against hand calculation and numerical minimisation."""


def test_the_best_biases_are_judged_with_their_weights(ae, write):
    """The points are (3, 1) ± (2, 0), so the code reads the first entry."""
    problem = "format: 2\ngiven: {data: [[1, 1], [5, 1]], d_z: 1}\nanswers:\n  optimum.E: [2, 0]\n"
    pairs = [("-6", "[3, 1]"), ("0", "[0, 1]"), ("0", "[3, 1]")]
    files = [f"{problem}  optimum.layers[1].b: {first}\n  optimum.layers[2].b: {second}" for first, second in pairs]
    assert [ae("check", write(each)).status for each in files] == [0, 0, 1]


def test_asking_for_the_best_biases_changes_no_other_value(solve, refusal):
    problem = "format: 2\nconventions: {centre: %s}\ngiven: {data: [[1, 2], [3, 2]], d_z: 1}\nfind: [optimum.loss, %s]"
    assert "no bias" in refusal(problem % ("false", "'optimum.layers[2].b'"))
    assert solve(problem % ("true", "'optimum.layers[2].b'"))["optimum.layers[2].b"]["exact"] == ["2", "2"]


def test_the_spectrum_alone_gives_the_least_loss(solve):
    results = solve("conventions: {points: sum}\ngiven: {eigenvalues: [1, 5, 2], n: 10, d_z: 1}\nfind: [optimum.loss]")
    assert results["optimum.loss"]["exact"] == "30"
