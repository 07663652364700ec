# The mean of the classes' recalls. It is built in, so it needs no _target_.
