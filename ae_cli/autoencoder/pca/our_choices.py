"""Which of several right answers is ours, in the words of a worksheet."""

OUR_SIGNS = "Take unit eigenvectors by falling eigenvalue, each with its first entry of largest size positive."
OUR_OPTIMUM = (
    f"Of the best linear models, take the one with {{E = transpose(D)}}, each row along an eigenvector. {OUR_SIGNS}"
)
