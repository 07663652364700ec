# A sweep starts in the command's own process. Workers join it once its pace shows that they pay.
defaults:
  - joblib

n_jobs: -1  # the most processes; -1 takes the cores and the memory that are free
