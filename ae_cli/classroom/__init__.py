"""A class: the record of what was handed in and typed, and the scores, feedback, quizzes and uploads made from it."""
