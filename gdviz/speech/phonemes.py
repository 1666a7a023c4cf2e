"""From words to the phonemes that the Kokoro model reads, by eSpeak NG."""

from threading import Lock

import espeakng_loader
from phonemizer import phonemize
from phonemizer.backend.espeak.wrapper import EspeakWrapper

_BY_TOKEN = (
    '_;:,.!?__—…"()“” \N{COMBINING TILDE}ʣʥʦʨᵝꭧAI_____O_Q_ST__W_Yᵊabcdef_hijklmnopqrstuvwxyz'
    "ɑɐɒæ__βɔɕç_ɖðʤə_ɚɛɜ__ɟ_ɡ______ɥ_ɨɪʝ______ɯɰŋɳɲɴø_ɸθœ__ɹ_ɾɻ_ʁɽʂʃʈʧ_ʊʋ_ʌɣɤ_χʎ___ʒʔ_______ˈˌː___ʰ_ʲ____↓_→↗↘___ᵻ"
)
"""The model's vocabulary: each symbol stands at its token's number, and _ at the unused ones."""
TOKENS = {symbol: token for token, symbol in enumerate(_BY_TOKEN) if symbol != "_"}

_ESPEAK = Lock()
"""Its state is global, so threads take turns."""

EspeakWrapper.set_library(espeakng_loader.get_library_path())
EspeakWrapper.set_data_path(espeakng_loader.get_data_path())


def phonemes_of(text: str, language: str) -> str:
    """With stress and punctuation, and without the symbols that the model lacks. `language` is eSpeak's."""
    with _ESPEAK:
        symbols = phonemize(text.strip(), language, preserve_punctuation=True, with_stress=True)
    return "".join(symbol for symbol in symbols if symbol in TOKENS).strip()
