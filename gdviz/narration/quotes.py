"""The numbers that captions can quote: gdviz's own captions, and a lesson author's."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from gdviz.config.placeholders import PLACEHOLDER, QUOTABLE, unknown_placeholders, words_and_formulas
from gdviz.errors import GdvizError
from gdviz.languages.templates import placeholders_in
from gdviz.narration import equations
from gdviz.narration.notation import Notation
from gdviz.narration.story import Story
from gdviz.optim.basis import OrthogonalBasis
from gdviz.phrases import Phrase, formula, joined, plain, tinted
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line

MOST_ROWS_DRAWN = 400


@lru_cache(maxsize=8)
def quotable(story: Story) -> Mapping[str, Phrase]:
    """The numbers and names that a caption can quote."""
    notation, run, trace = story.notation, story.run, story.run.trace
    return (_model_quotes(story) if run.problem.data else {}) | {
        "warmup": notation.count(trace.warmup),
        "steps": notation.count(trace.steps),
        "arrival": notation.count(run.arrival or 0),
        "settled": notation.count(story.facts.exact_from or 0),
        "label": notation.label,
        "rule_name": notation.trait("optimizer"),
        "rows": notation.count(trace.rows or 0),
        "size": notation.count(run.batching.size),
        "first": notation.theta(0),
        "second": notation.theta(1),
        "gradient": notation.gradient_name,
        "start": notation.start,
        "best": notation.goal,
        "eta_value": notation.eta,
        "limit": notation.limit,
        "loss_name": notation.loss_name(trace.loss_name),
        "metric_name": notation.metric_name,
        "last_metric": _last_metric(story),
    }


def _last_metric(story: Story) -> Phrase:
    """Beside a validation loss, a chart leaves the penalty out. So then a caption has both terms."""
    trace, written = story.run.trace, story.notation.metric_format
    is_charted_apart = trace.held_out and (trace.l1 or trace.l2) and trace.metric_name == trace.loss_name
    if not is_charted_apart or story.compares or story.language.is_spoken or trace.outcome == "diverged":
        return plain(written(trace.metric[-1]), "loss")
    if (bare := story.facts.training_loss()) > 0.9999 * trace.loss[-1]:  # The penalty would not show.
        return plain(written(trace.metric[-1]), "loss")
    return (*plain(written(bare), "loss"), *plain(f" + {written(max(trace.loss[-1] - bare, 0))}", "penalty"))


def _model_quotes(story: Story) -> dict[str, Phrase]:
    """For a run on data."""
    notation, run, facts = story.notation, story.run, story.facts
    trace, count = run.trace, notation.count
    quotes = story.subject.quotes | {
        "degree": count(trace.degree),
        "bare_loss": notation.loss_name(trace.bare_loss_name),
        "training_loss": plain(notation.loss_format(facts.training_loss()), "loss"),
        "held": count(len(trace.held_out)),
        "all_rows": count(run.coordinates.rows + len(trace.held_out)),
        "best_step": count(facts.best_step),
        "strength": notation.number(trace.l1 or trace.l2, "penalty"),
        "parameter_count": count(run.coordinates.dimensions),
    }
    if not trace.hidden and trace.outputs == 1:
        quotes |= {"model": equations.model(notation), "weighted_sum": equations.weighted_sum(notation)}
        quotes |= {"theta_0": notation.coefficient(0), "theta_1": notation.coefficient(1)}
    if run.coordinates.held:
        value = trace.theta[0, int(run.coordinates.held == "slope")]
        quotes["held_value"] = notation.number(float(value), "parameter")
    if trace.held_out:
        quotes["validation_loss"] = plain(notation.loss_format(facts.held_out_losses[-1]), "held-out")
    if trace.activation:
        quotes["activation"] = notation.word(f"activation.{trace.activation}")
    if trace.classes:
        name = story.subject.name(run.data.y_name)
        quotes["positive"] = tinted((*name, *plain(" = "), *notation.class_value(1)), "positive")
        quotes["class_count"] = count(len(trace.classes))
        quotes["guessing"] = notation.percent(facts.diagnosis.guessing_accuracy)
    if trace.classes and trace.held_out:
        quotes["validation_guessing"] = notation.percent(facts.diagnosis.validation_guessing_accuracy)
    return quotes | {
        name: notation.percent(values[-1]) for name, values in trace.scores.items() if "accuracy" in name
    }


def treatment(
    notation: Notation, draws_rows: bool, *, scales_differ: bool = False, shows_theta: bool = True
) -> Phrase:
    """A figure's note on how the data was scaled, split or sampled."""
    model, notes = notation.run.coordinates, []
    if model.standardized:
        trace = notation.run.trace
        if scales_differ:
            kind = "own-units"
        elif trace.hidden:
            kind = "inputs"
        elif not shows_theta or (trace.accuracy is not None and (draws_rows or model.dimensions > 2)):
            kind = "steps"  # A classifier's picture gives θ in the data's own units.
        else:
            kind = "standardized"
        notes.append(notation.word(f"note.{kind}"))
    if isinstance(getattr(model, "basis", None), OrthogonalBasis):
        notes.append(notation.word("note.orthogonal"))
    if model.intercept == "center":
        notes.append(
            notation.word("note.through-mean" if notation.run.objective.reads_every_row else "note.centred")
        )
    if held := notation.run.trace.held_out:
        notes.append(
            notation.word(
                "note.held-out", held=notation.count(len(held)), rows=notation.count(len(held) + model.rows)
            )
        )
    if unmet := notation.run.unmet_name:
        notes.append(notation.word(f"note.none-{unmet}"))
    elif notation.run.eta_as_given == "fast":
        notes.append(notation.word("note.tried"))
    if notation.run.is_recorded and not notation.run.problem.recording:
        notes.append(notation.word("note.recorded"))
    if draws_rows and model.rows > MOST_ROWS_DRAWN:
        notes.append(
            notation.word(
                "note.sample", drawn=notation.count(MOST_ROWS_DRAWN), rows=notation.count(model.rows)
            )
        )
    return joined(notes, "  ·  ")


def own_caption(text: str, story: Story, *, math: bool = False) -> Phrase:
    pieces = enumerate(words_and_formulas(text, math=math))
    return tuple(
        span
        for index, piece in pieces
        for span in (formula(piece.strip()) if index % 2 else _own_words(piece, story))
    )


def _own_words(text: str, story: Story) -> Phrase:
    """An author's caption. `{loss}` is the run's loss and `{loss:2}` the second run's; the rest is text."""
    if unknown := unknown_placeholders(text):
        raise GdvizError("\n".join(unknown))
    phrase: Phrase = ()
    done = 0
    for match in PLACEHOLDER.finditer(text):
        phrase += plain(text[done : match.start()])
        done, number = match.end(), match[2] or str(story.index + 1)
        if match[1] is None:
            phrase += plain(match[0][0])
        elif number in [str(each.index + 1) for each in story.each]:
            phrase += _number(match[1], story.each[int(number) - 1])
        else:
            raise GdvizError(
                f"a caption quotes {match[0]}, but the runs are numbered 1 to {len(story.each)}."
            )
    return tuple(span for span in phrase + plain(text[done:]) if span.text)


def _number(name: str, story: Story) -> Phrase:
    notation, trace = story.notation, story.run.trace
    held = {"limit": trace.eta_limit, "rows": trace.rows, "minimum": trace.minimum}
    if held.get(name, name) is None or (name == "eta" and notation.run.is_recorded):
        raise GdvizError(f"a caption quotes {{{name}}}, which this run does not have. Take it out.")
    points = {"start": trace.theta[0], "theta": trace.theta[-1], "minimum": trace.minimum or ()}
    if name in points:
        texts = [
            number_format(value)
            for number_format, value in zip(notation.theta_formats, points[name], strict=True)
        ]
        return notation.vector(texts, notation.role)
    if name in ("first_loss", "loss"):
        return plain(notation.loss_format(trace.loss[0 if name == "first_loss" else -1]), "loss")
    return quotable(story)[{"eta": "eta_value", "metric": "last_metric"}.get(name, name)]


def caption_of(beat: Beat, story: Story) -> Phrase:
    """What a beat says, of the run that it speaks of. Its line has to be the true one already."""
    story = story.each[beat.run or 0]
    if not isinstance(line := beat.say, Line):
        return own_caption(line or "", story)
    template = story.language.translated(line.name, line.caption)
    first, *rest = story.notation.filled(template, **quotes_of(line, template, story)) or plain("")
    # A column's name may begin the sentence.
    begins_with_a_name = (
        template.startswith("{") and re.match(r"[^\W\d_]{2}|[ao] ", first.text) and not first.math
    )
    return (
        (replace(first, text=first.text[0].upper() + first.text[1:]) if begins_with_a_name else first, *rest)
        if template
        else ()
    )


def quotes_of(line: Line, template: str, story: Story) -> dict[str, Phrase]:
    """A line can also quote what a plain caption can, unless the name is a symbol's."""
    notation = story.notation
    quotes = dict(quotable(story))
    for name, value in (line.numbers(story) if callable(line.numbers) else line.numbers).items():
        if isinstance(value, tuple | str):
            quotes[name] = plain(value) if isinstance(value, str) else value
        else:
            quotes[name] = notation.count(value) if isinstance(value, int) else notation.number(value)
    others = placeholders_in(template) & set(QUOTABLE) - quotes.keys() - notation.letters.keys()
    return quotes | {name: _number(name, story) for name in others}
