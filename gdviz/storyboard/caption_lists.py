"""An author's list of captions, which goes by position."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat, Passage


def numbered(own: Sequence[Passage]) -> list[int]:
    """The places of the passages that a list counts. Users' stored lists rely on them staying the same."""
    return [index for index, passage in enumerate(own) if passage.beats[0][0].numbered] or [0]


def reworded(
    own: Sequence[Passage], captions: Sequence[Phrase], named: Collection[str] = ()
) -> list[Passage]:
    """The passages under the captions, which are spread from the first numbered passage to the last.

    An empty caption keeps the scene's own. Captions beyond the passages' number get a pause each.
    The passages that the author has `named` by id stay apart, for their own words.
    """
    # A page that a later release has added would have no words.
    pages = {own[index].page for index in numbered(own)}
    own = [passage for passage in own if passage.page in pages]
    counted = numbered(own)
    spread = (len(counted) - 1) / max(len(captions) - 1, 1)
    places = [counted[round(index * spread)] for index in range(len(captions))]
    result: list[Passage] = []
    for index, passage in enumerate(own):
        here = [
            phrase or passage.phrase for phrase, place in zip(captions, places, strict=True) if place == index
        ]
        is_added = index not in counted
        if (is_added and not all(captions)) or (passage.id in named and not here):
            here = [passage.phrase]
        # What the author says of one run may be false of another that the scene has added.
        is_of_an_added_run = is_added and passage.beats[0][0].run is not None
        if here:
            is_authors = passage.is_authors or here[0] is not passage.phrase
            result.append(replace(passage, phrase=here[0], beats=list(passage.beats), is_authors=is_authors))
            for number, phrase in enumerate(here[1:], 1):
                pause = Beat(id=f"{passage.beats[0][0].id}_{number}")
                result.append(Passage(phrase, passage.page, [(pause, 0.01)], is_authors=True))
        elif result and result[-1].page == passage.page and not is_of_an_added_run:
            result[-1].beats += passage.beats
        else:
            result.append(Passage((), passage.page, list(passage.beats)))
    return result
