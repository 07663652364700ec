_target_: pgnn.records.wandb_logger.WandbLogger
project: pgnn
entity: null  # null is your W&B account's default
mode: auto    # auto, online or offline; auto is online only if you have logged in
timeout: 20   # seconds to wait for the server before going on offline
