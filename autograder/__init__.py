"""The autograder and the publishing tools of Bayesian Methods in Code."""
