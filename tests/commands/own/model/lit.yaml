_target_: own_parts.Whole
