# The area under the ROC curve, for two classes. It is built in, so it needs no _target_.
