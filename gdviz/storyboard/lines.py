"""A line of a script: its caption, its speech, its numbers, and the condition under which it is true."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from gdviz.errors import GdvizError
from gdviz.facts.comparing import Facts
from gdviz.phrases import Phrase

Condition = Callable[[Facts], object] | bool
Numbers = Mapping[str, Phrase | float | str]


@dataclass(frozen=True, eq=False)
class Line:
    """In its texts, `{steps}` quotes the run and `[loss:words]` colours words."""

    caption: str
    _: KW_ONLY
    speech: str | None = None
    """By default the caption is read out. A sentence that begins with <part> is said as that part appears;
    with <part?>, only if it does. One that quotes what the run does not have is left out."""
    name: str = ""
    """By this, with the English, a catalogue finds its translation."""
    topic: str = ""
    """It names the beat in place of `name`, here and in the lines that are said otherwise."""
    when: Condition = True
    otherwise: "Line | str | None" = field(default=None, repr=False)
    """What is said if it is not true. By default, nothing."""
    numbers: Numbers | Callable[[Any], Numbers] = field(default_factory=dict)
    """What it quotes besides the run's own numbers, or a function that gives those for a story."""
    teaches: str = ""
    """An idea that it explains. If the clip or its lesson has taught that, the line is not said."""

    def __post_init__(self) -> None:
        if isinstance(self.when, str):
            raise GdvizError(
                f"a line has when='{self.when}'. Give a function: when=lambda facts: facts.falls"
            )

    def alternatives(self) -> Iterator["Line"]:
        """Itself and all that may be said otherwise, each with the topic and the numbers that it inherits."""
        yield (line := replace(self, topic=self.topic or self.name))
        while line.otherwise:
            other = _as_a_line(line.otherwise)
            own, inherited = other.numbers, line.numbers
            numbers = (own or inherited) if callable(own) or callable(inherited) else {**inherited, **own}
            line = replace(other, topic=other.topic or line.topic, numbers=numbers)
            yield line

    def true_of(self, facts: Facts, taught: Collection[str] = ()) -> "Line | None":
        """The first of its alternatives that holds, and does not teach an idea again."""
        new = (line for line in self.alternatives() if line.teaches not in taught)
        return next((line for line in new if _holds(line.when, facts)), None)


def one_of(
    first: Line | str, *others: Line | str, topic: str = "", when: Condition = True, teaches: str = ""
) -> Line:
    """The first of these lines that is true is said, and none unless `when` holds."""

    def guarded(own: Condition) -> Condition:
        return own if when is True else lambda facts: _holds(when, facts) and _holds(own, facts)

    chain = None
    for line in reversed([each for choice in (first, *others) for each in _as_a_line(choice).alternatives()]):
        chain = replace(
            line,
            topic=topic or line.topic,
            teaches=teaches or line.teaches,
            when=guarded(line.when),
            otherwise=chain,
        )
    assert chain
    return chain


def _as_a_line(said: Line | str) -> Line:
    return Line(said) if isinstance(said, str) else said


def _holds(condition: Condition, facts: Facts) -> bool:
    return bool(condition(facts) if callable(condition) else condition)
