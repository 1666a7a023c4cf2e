"""The settings by topic, for --help and for the manual's list of flags."""

from typing import NamedTuple

from gdviz.config.settings import RULE_SETTINGS, SPEECH_SETTINGS, TABLE_SETTINGS


class Group(NamedTuple):
    title: str
    page: str
    """Of the manual."""
    settings: tuple[str, ...]


GROUPS = (
    Group(
        "Your data",
        "data.md",
        ("data", *TABLE_SETTINGS, "unit", "row_name", "intercept", "hold", "scale", "path"),
    ),
    Group("A function in place of data", "functions.md", ("function", "range", "heights")),
    Group(
        "The model and its loss",
        "models.md",
        (
            *(
                "model",
                "degree",
                "l1",
                "l2",
                "hidden",
                "activation",
                "output_activation",
                "positive",
                "validation",
            ),
            *("loss", "metric", "huber_delta"),
        ),
    ),
    Group(
        "The descent",
        "settings.md#the-run",
        (
            *("start", "eta", "steps", "epochs", "schedule", "warmup", "batch_size", "order", "seed"),
            *("stop_loss", "stop_change", "stop_gradient"),
        ),
    ),
    Group("The optimizer", "settings.md#optimizers", ("optimizer", "eta_each", *RULE_SETTINGS)),
    Group(
        "Language, notation and look",
        "your-own-look.md",
        (
            *("lang", "theme", "title", "symbol", "rate_symbol", "loss_symbol", "count_symbol"),
            *("prediction_symbol", "step_symbol", "decimal_mark", "loss_name", "label", "digits"),
        ),
    ),
    Group(
        "The clip",
        "settings.md#the-picture",
        ("size", "fps", "draft", "duration", "beats", "orbit", "predict", "short", "caption_track"),
    ),
    Group("Speech", "narration.md", SPEECH_SETTINGS),
    Group(
        "The files",
        "settings.md#the-output",
        ("format", "compact", "max_size", "at", "sheet", "web", "slider", "base_url", "youtube"),
    ),
)
