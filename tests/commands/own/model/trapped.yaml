_target_: own_models.Trapped
nfeat: ${data.num_features}
