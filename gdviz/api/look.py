"""Checking a theme, and the letters that the user's own text needs, before anything is drawn."""

from gdviz.config.names import LANGUAGE_CODES
from gdviz.config.resolver import Request
from gdviz.config.themes import theme_named
from gdviz.experiments.study import Study


def notes_on_the_look(request: Request, study: Study, *texts: str) -> tuple[str, ...]:
    from gdviz.graphics.fonts import note_on_missing_letters  # matplotlib is slow to import.
    from gdviz.languages.language import language_named
    from gdviz.narration.notation import Symbols

    settings, data = request.settings, study.problem.data
    theme, symbols = theme_named(settings.theme), Symbols.of(settings)
    columns = [symbols.name(data.meaning(name)) for name in (*data.x_names, data.y_name)] if data else []
    language = language_named(settings.lang)
    own = () if settings.lang in LANGUAGE_CODES else language.catalogues[0].texts.values()
    text = "".join([settings.title, settings.loss_name or "", *columns, *texts, *own])
    return (*theme.notes, *language.notes, *note_on_missing_letters(text, theme))
