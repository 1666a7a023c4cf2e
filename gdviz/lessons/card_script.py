"""The cards of a lesson in their order, each with what it shows and what is said over it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError, suggest
from gdviz.graphics.canvas import canvas_size
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.mathtext import check_formulas
from gdviz.languages.catalogue import english_words
from gdviz.languages.language import language_named
from gdviz.lessons.card import Card, marks_of
from gdviz.lessons.links import Links, lead_in, opening, summary
from gdviz.lessons.own_cards import OwnCard
from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import Lesson
from gdviz.narration.quotes import own_caption
from gdviz.narration.speaking import own_speech
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, formula, plain
from gdviz.storyboard.speech import Sentences

_SECONDS_TO_THINK = 3.0


def title_of(lesson: Lesson, shared: Settings) -> Phrase:
    key = f"lesson.{lesson.name}" if lesson.file is None else "chapter.other"
    return plain(lesson.title) if lesson.title else language_named(shared.lang, shared.loss_name).phrase(key)


def name_of(plan: Planned, shared: Settings) -> Phrase:
    chapter = plan.chapter
    if chapter.title or chapter.file:
        return plain(chapter.title or chapter.scene.replace("_", " "))
    whole, first = f"chapter.{chapter.scene}", plan.frames.scene.storyboard.script.passages[0].id
    is_a_named_part = plan.frames.settings.beats and f"{whole}-{first}" in english_words()
    return language_named(shared.lang, shared.loss_name).phrase(
        f"{whole}-{first}" if is_a_named_part else whole
    )


def cards_of(lesson: Lesson, plans: Sequence[Planned], shared: Settings) -> list[list[Card]]:
    """A list of cards before each scene, and one more list for after the last."""
    title, count, words = title_of(lesson, shared), len(plans), language_named(shared.lang, shared.loss_name)
    # A card speaks of the scene before it.
    stories = [plan.frames.scene.story for plan in (plans[0], *plans)]
    groups, counts = [list[Card]() for _ in stories], Counter[str]()
    asked, learnt = opening(plans), summary(plans)
    data = stories[0].run.problem.data
    credit = stories[0].notation.word(f"{data.subject}.credit") if data and data.subject else ()
    groups[0].append(
        Card("opening", asked.line or own_speech(title, words), title, asked.shown, credit, (0, count))
    )
    for own in lesson.cards:
        counts[kind := "question" if own.question else "card"] += 1
        try:
            groups[own.after] += _own(own, own.id or f"{kind}-{counts[kind]}", stories[own.after])
        except GdvizError as error:
            raise GdvizError(f"{own.where}: {error}") from None
    for index, plan in enumerate(plans):
        (link, changes), name = lead_in(plans, index), name_of(plan, shared)
        line = (link.line or own_speech(name, words)) + changes.line
        groups[index].append(
            Card(
                f"{index + 1:02}-title", line, name, [*link.shown, *changes.shown], title, (index + 1, count)
            )
        )
    if learnt.names:
        groups[-1].append(Card("summary", learnt.line, words.phrase("link.learnt"), learnt.shown))
    _check([card for cards in groups for card in cards], lesson, shared)
    return [
        [
            replace(card, line=_said(lesson.speech[card.id], story)) if card.id in lesson.speech else card
            for card in cards
        ]
        for cards, story in zip(groups, stories, strict=True)
    ]


def _said(text: str, story: Story, *, math: bool = False) -> Sentences:
    return own_speech(check_formulas(own_caption(text, story, math=math)), story.language)


def _own(own: OwnCard, name: str, story: Story) -> Iterator[Card]:
    """A question is two cards, of which the second adds the answer."""

    def phrase(text: str) -> Phrase:
        return check_formulas(own_caption(text, story, math=own.math))

    def read(*phrases: Phrase) -> Sentences:
        return tuple(sentence for each in phrases for sentence in own_speech(each, story.language))

    title = phrase(own.title)
    sentences = list(map(phrase, own.text))
    shown = check_formulas(formula(own.formula))
    if own.has_built_in_question:
        links = [Links(story, [f"{part}.{own.question}"]) for part in ("question", "answer")]
        (question, asked), (answer, answered) = ((each.shown[0], each.line) for each in links)
    else:
        question, answer = phrase(own.question), phrase(own.answer)
        asked, answered = read(question), read(answer)
    line = (
        read(title, *sentences, shown) + asked
        if own.speech is None
        else _said(own.speech, story, math=own.math)
    )
    over = story.notation.word("link.your-turn") if question and not title else ()
    card = Card(name, line, title, sentences, over, None, shown, own.image, question, answer, where=own.where)
    looking = _SECONDS_TO_THINK if question or own.image or shown else 0.0
    yield replace(card, pause=own.longer + looking)
    if question:
        yield replace(card, id=f"{name}-answer", line=answered, shows_answer=True, pause=0.7)


def _check(cards: Sequence[Card], lesson: Lesson, shared: Settings) -> None:
    ids, canvas = Counter(card.id for card in cards), Box(0, 0, *canvas_size(*shared.pixels))
    complaints = [
        f"{lesson.source}: two cards have the id '{name}'. Rename one." for name in ids if ids[name] > 1
    ]
    complaints += [
        f"{lesson.source}, [speech]: no card has the id '{name}'. {suggest(name, list(ids))}"
        for name in lesson.speech
        if name not in ids
    ]
    with using_font_of(theme_named(shared.theme)):
        for card in (card for card in cards if card.where and not card.shows_answer):
            try:
                list(marks_of(card, canvas))
            except GdvizError as error:
                complaints.append(str(error))
    if complaints:
        raise GdvizError("\n".join(complaints))
