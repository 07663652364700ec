# A stratified split, the same for every model and model seed. The nodes left over are the test set.
_target_: pgnn.datasets.RandomSplit
seed: 0
train: 20 # nodes a class, or a fraction of each class
val: 30
