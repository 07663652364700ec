# The mean F1 of the classes. It is built in, so it needs no _target_.
