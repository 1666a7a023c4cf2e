"""Lists of the captions that stand in for one another, by their keys."""

from gdviz.narration.claims import CONDITIONS
from gdviz.optim.rules import RULES

# The first true caption of a list is the one that is said, so the most specific come first.
FIRST_STEPS = "first-step-short first-step-higher first-step-over first-step-lower"
HABITS = """
    noisy other-metric climbing rising climbing-later warming-up scheduled zigzagging creeping shrinking
    falling bouncing hopping-later uneven stepping
"""
ENDINGS = """
    began-at-minimum no-steps no-minimum no-minimum-partly jitters minimum-of-the-loss at-a-minimum
    settled-earlier at-minimum
    near-minimum other-valley levels-off runs-off runs-off-plainly undefined path-blows-up diverges
    blows-up blew-up level stalls wanders will-diverge stopped-early stopped settling hopping bounded
    unsettled swinging too-slow narrow-valley on-its-way still-going ends-higher not-there
"""
BRIEF_ENDINGS = " ".join(key for key in CONDITIONS if key.startswith("brief-"))
STRIDES = "stride-elsewhere stride-short stride-long stride-right"
COMPARISONS = "racing comparing comparing-plainly comparing-models"

_BY_TOPIC = {
    "first-step": FIRST_STEPS,
    "descent": f"{HABITS} {COMPARISONS} tilting-line tilting-plane "
    "swinging-line swinging-plane flailing-line flailing-plane",
    "conclusion": f"{ENDINGS} ends all-arrive only-local same-fit raw-lags",
    "winner": "first-there first-out first-to-stop lowest-loss",
    "result": f"{BRIEF_ENDINGS} brief-ends",
    "try": f"{STRIDES} stride-any",
    "start": "start starts start-plainly",
    "guess": "guess guess-plainly",
    "question": "question-line question-plane question-eta question-etas",
    "landscape": "landscape-parabola landscape-curve landscape-bowl function-curve function-surface "
    "every-line every-plane landscape-penalized",
    "one-point": "one-point-line one-point-plane",
    "downhill": "no-way-down no-slope slopes-cancel slope-negative slope-positive slopes arrow",
    "slope": "at-no-way-down at-no-slope at-slopes-cancel at-slope-negative at-slope-positive",
    "move": "moves-right moves-left",
    "rule": "rule-slope rule-gradient rule-batches rule-fit rules-differ idea-own idea-recorded "
    + " ".join(f"idea-{name}" for name in RULES),
    "limit": "limit limit-steepest limit-batches no-limit",
    "stop": "stop-loss stop-change stop-gradient never-stops",
    "kind": "kind-full kind-one kind-mini",
    "degree": "try-line try-degree add-powers more-powers",
    "fit": "underfits fits-closer",
    "held-out": "held-out-rises held-out-holds",
    "accuracy": "accuracy accuracy-held-out",
    "sum": "sum-cancels sum-could-cancel",
    "sizes": "sizes-differ sizes-alike",
    "shape": "shape-raw shape-standardized valley-narrow valley-round bowl-round bowl-narrow "
    "bowl-narrow-plainly",
}
TOPICS = {caption: topic for topic, captions in _BY_TOPIC.items() for caption in captions.split()}
"""Captions that stand in for one another give a beat one id, so that it holds whatever the run does."""
