"""The words that settings take. They stand apart from what they name, so that `--help` needs no NumPy."""

import re

MADE_UP_DATA = (
    "three-points",
    "plane",
    "big-plane",
    "two-scales",
    "wave",
    "tide",
    "two-classes",
    "ring",
    "xor",
)
DATA_NAMES = ("penguins", "digits", *MADE_UP_DATA)
MODEL_NAMES = ("linear", "logistic", "network")
ACTIVATION_NAMES = ("tanh", "sigmoid", "relu", "softplus")
OUTPUT_NAMES = ("identity", "sigmoid", "softmax")
LOSS_NAMES = ("mse", "half-mse", "sse", "half-sse", "mae", "rmse", "huber")
"""Those of a y that is a quantity. Classes have the log-loss."""
ETA_NAMES = ("slow", "good", "fast", "oscillating", "diverging")
RULE_NAMES = ("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "adamw")
SCHEDULE_NAMES = ("constant", "step", "exponential", "inverse-time", "cosine")
ORDERS = ("shuffle", "contiguous", "interleaved", "replace")
LANGUAGE_CODES = ("en", "es", "pt")
THEME_NAMES = ("dark", "light")
KOKORO_VOICE = re.compile(r"[a-z][fm]_[a-z]+")
PIPER_VOICE = re.compile(
    r"(?P<language>[a-z]{2,3})_(?P<region>[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>[a-z_]+)"
)
VOICE_SUFFIXES = (".bin", ".onnx")
GREEK_SYMBOLS = {
    **dict(zip(("alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta"), "αβγδεηθ", strict=True)),
    **dict(zip(("kappa", "lambda", "mu", "nu", "rho", "tau", "phi", "ell"), "κλμνρτφℓ", strict=True)),
}


def language_of_voice(name: str) -> str | None:
    """None if its name does not tell."""
    if KOKORO_VOICE.fullmatch(name):
        return {"a": "en", "b": "en", "e": "es", "p": "pt"}.get(name[0], "other")
    return name.partition("_")[0] if PIPER_VOICE.fullmatch(name) else None
