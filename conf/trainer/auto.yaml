# A CUDA device if there is one, else the CPU.
accelerator: auto
