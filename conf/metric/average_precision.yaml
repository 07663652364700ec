# Average precision of the rarer class, or the mean over more than two. It is built in.
