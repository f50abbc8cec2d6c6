format: jb-book
root: book/index
parts:
  - caption: I. Updating beliefs
    numbered: 1
    chapters:
      - file: book/01_bayes_rule
      - file: book/02_sequential_updating
      - file: book/03_beta_binomial
      - file: book/04_random_draws
      - file: book/05_umbrella
  - caption: II. Classifying and choosing
    numbered: 1
    chapters:
      - file: book/06_naive_bayes
      - file: book/07_ab_testing
      - file: book/08_thompson_sampling
  - caption: Appendices
    chapters:
      - file: book/appendices/getting_started
      - file: book/appendices/data
