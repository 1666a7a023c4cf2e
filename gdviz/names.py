"""The words that settings take. They stand apart from what they name, so that `--help` needs no NumPy."""

DATA_NAMES = ("three-points", "plane", "big-plane", "two-scales")
LOSS_NAMES = ("mse", "half-mse", "mae", "rmse", "huber")
ETA_NAMES = ("slow", "good", "fast", "oscillating", "diverging")
RULE_NAMES = ("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam")
SCHEDULE_NAMES = ("constant", "step", "exponential", "inverse-time", "cosine")
ORDERS = ("shuffle", "contiguous", "interleaved", "replace")
