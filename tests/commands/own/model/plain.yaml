_target_: own_models.Plain
nfeat: ${data.num_features}
