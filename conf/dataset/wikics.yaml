# Mernyei and Cangea (2020). Twenty splits: split.index=0 to 19.
_target_: pgnn.datasets.WikiCS
data_dir: ${data_dir}
metric: acc
scale: none
