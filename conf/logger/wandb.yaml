_target_: pgnn.records.wandb_logger.WandbLogger
project: ${oc.env:WANDB_PROJECT,pgnn}
entity: null  # null is your W&B account's default
mode: auto    # auto, online or offline; auto is online only if you have logged in
timeout: 20   # seconds to wait for the server before going on offline
tags: []
notes: null
group: null   # null gives each configuration a group of its own
