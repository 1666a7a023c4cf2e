"""What is said aloud under a caption: gdviz's own sentences, or an author's."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from gdviz.narration.aloud import aloud
from gdviz.narration.languages import Language, language
from gdviz.narration.notation import Notation, as_text
from gdviz.narration.quotes import caption_of, own_caption, quotes_of
from gdviz.narration.spoken_quotes import rounded, spoken_quotes
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, Span, with_a_stop
from gdviz.storyboard.beats import Passage
from gdviz.storyboard.cueing import cues_in
from gdviz.storyboard.speech import Line, Sentence

_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!…])\s+(?![a-zà-ÿ])")


def speaking(story: Story) -> Story:
    """The same story, in the wording of speech."""
    return replace(story, language=language(story.language.code, story.language.asked_name, spoken=True))


def line_of(passage: Passage, story: Story) -> Line:
    beat = passage.beat
    is_unchanged = bool(beat.say) and passage.phrase == caption_of(beat, story)
    teller = speaking(story).each[beat.run or 0]
    if beat.speech is not None and (is_unchanged or not beat.say):
        return own_line(own_caption(beat.speech, teller), story.language)
    if not is_unchanged or beat.say not in story.language.caption_keys:
        return own_line(passage.phrase, story.language)
    assert beat.say is not None
    key = teller.truthfully(beat.say)
    quotes = spoken_quotes(
        teller, quotes_of(beat, teller), is_of_one_run=beat.run is not None or not story.compares
    )
    cues = {cue for each, _ in passage.beats for cue in cues_in(each)}
    return said(teller.notation, f"say.{key}", quotes, cues) or own_line(passage.phrase, story.language)


def said(notation: Notation, key: str, quotes: Mapping[str, Phrase], cues: Collection[str] = ()) -> Line:
    """One of gdviz's own lines. The notation has to be that of a `speaking` story."""
    sentences = []
    for text in _BETWEEN_SENTENCES.split(notation.language.wording[key]):
        cue, is_optional, template = re.findall(r"^(?:<([\w-]+)(\??)> )?(.*)", text)[0]
        lacks_a_quote = any(quotes.get(name) == () for name in re.findall(r"{(\w+)}", template))
        if not (lacks_a_quote or (is_optional and cue not in cues)):
            sentences.append(_sentence(notation.filled(template, **quotes), notation.language, cue))
    return tuple(sentences)


def own_line(phrase: Phrase, words: Language) -> Line:
    """An author's words. Numbers that they quote from the run have a role, and are rounded."""
    quoted = tuple(
        each
        for span in phrase
        for each in (rounded((span,), words) if span.role not in ("", "eta") and not span.math else [span])
    )
    sentences = (_sentence(with_a_stop(each), words) for each in _sentences(quoted))
    return tuple(sentence for sentence in sentences if re.search(r"\w", sentence.spoken))


def _sentences(phrase: Phrase) -> Iterator[Phrase]:
    sentence: list[Span] = []
    for span in phrase:
        *ended, rest = [span.text] if span.math else _BETWEEN_SENTENCES.split(span.text)
        for text in ended:
            yield (*sentence, replace(span, text=text))
            sentence = []
        sentence.append(replace(span, text=rest))
    yield tuple(sentence)


def _sentence(phrase: Phrase, words: Language, cue: str = "") -> Sentence:
    def capitalized(text: str) -> str:
        return text[:1].upper() + text[1:]

    written = re.sub(r",(?=[.,])", "", as_text(phrase).strip())
    begins_with_a_word = bool(re.match(r"[a-z]+\b", written)) and not phrase[0].math
    return Sentence(
        capitalized(written) if begins_with_a_word else written,
        capitalized(aloud(phrase, words)),
        words.code,
        cue,
    )
