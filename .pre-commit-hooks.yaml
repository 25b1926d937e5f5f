- id: ae-check
  name: ae check
  description: Hold a course's printed answers and notes to its problems.
  entry: ae check --all
  language: python
  files: \.(ya?ml|csv|tex|md|qmd|Rmd|ipynb)$
  pass_filenames: false
- id: ae-proofread
  name: ae check (notes)
  description: Check the arithmetic in notes, with no set-up.
  entry: ae check
  language: python
  files: \.(tex|md|qmd|Rmd|ipynb)$
