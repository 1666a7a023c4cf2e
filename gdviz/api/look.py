"""Checking a theme, and the letters that the user's own text needs, before anything is drawn."""

from gdviz.config.names import DATA_NAMES, LANGUAGE_CODES
from gdviz.config.resolver import Request
from gdviz.config.themes import theme_named
from gdviz.experiments.study import Study


def notes_on_the_look(request: Request, study: Study, *texts: str) -> tuple[str, ...]:
    from gdviz.graphics.fonts import note_on_missing_letters  # matplotlib is slow to import.
    from gdviz.languages.language import language_named
    from gdviz.narration.notation import Symbols
    from gdviz.narration.quotes import MOST_ROWS_DRAWN

    settings, data = request.settings, study.problem.data
    theme, language = theme_named(settings.theme), language_named(settings.lang)
    symbols = Symbols.of(settings, language, data)
    columns = [symbols.name(data.meaning(name)) for name in (*data.x_names, data.y_name)] if data else []
    own = () if settings.lang in LANGUAGE_CODES else language.catalogues[0].texts.values()
    text = "".join([settings.title, settings.loss_name or "", *columns, *texts, *own])
    notes = (*theme.notes, *language.notes, *note_on_missing_letters(text, theme))
    if data and len(data.y) > MOST_ROWS_DRAWN and settings.data not in DATA_NAMES:
        notes += (f"a picture of the data draws at most {MOST_ROWS_DRAWN} of its {len(data.y)} rows.",)
    return notes
