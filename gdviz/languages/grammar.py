"""Articles and agreement for nouns that no catalogue has, such as a column's name."""

import re
import unicodedata
from functools import lru_cache

from gdviz.languages.language import Language


@lru_cache(maxsize=64)
def pairs_in(entry: str) -> dict[str, str]:
    """A catalogue's list in the form "name = text; name = text"."""
    pairs = (item.partition("=") for item in entry.split(";"))
    return {name.strip(): text.strip() for name, _, text in pairs if name.strip() and text.strip()}


def _bare(word: str) -> str:
    return unicodedata.normalize("NFKD", word.lower()).encode("ascii", "ignore").decode()


def article_of(name: str, language: Language) -> str:
    """The definite article, going by the name's first word. Empty if its ending does not tell."""
    articles = {_bare(key): text for key, text in pairs_in(language.word("grammar.articles")).items()}
    word = _bare(next(iter(name.split()), ""))
    endings = (f"-{word[start:]}" for start in range(2, len(word)))
    return next((articles[key] for key in (word, *endings) if key in articles), "")


def is_feminine(name: str, language: Language) -> bool:
    return article_of(name, language) in language.word("grammar.feminine").split()


def singular_of(unit: str, language: Language) -> str:
    """With its first word in the singular, if that is a known one, as in "hours/day"."""
    singulars = pairs_in(language.word("grammar.singulars"))
    return re.sub(r"^\w+", lambda word: singulars.get(word[0].lower(), word[0]), unit)


def contracted(text: str, language: Language) -> str:
    """With each preposition joined to an article that follows it, as Portuguese "de o" becomes "do"."""
    for apart, together in pairs_in(language.word("grammar.contractions")).items():
        for before, after in ((apart, together), (apart.capitalize(), together.capitalize())):
            text = re.sub(rf"\b{re.escape(before)}(?= )", after.replace("\\", ""), text)
    return text
