"""What a column's header says: its plain name, its unit, and what sort of thing it is."""

import re
from collections.abc import Sequence

from gdviz.data.cells import folded

UNIT = (
    r"[kcdmµn]?m[²³23]?|[kmµ]?g|[mdc]?l|[mµ]?s|h|hrs?|min|secs?|kg/m[²2]|km/h|kmh|mph|mpg|"
    r"ft[²2]?|sq ?ft|lbs?|oz|[km]?wh?|hp|k?cal|k?pa|mmhg|[km]?hz|ppm|bpm|db|[°º] ?[cf]?|%|pct|usd|eur|brl|"
    r"gbp|mxn|r\$|us\$|[$€£]|years?|yrs?|anos?|años?|months?|meses|days?|d[ií]as?|hours?|horas?|minutes|"
    r"minutos|seconds|segundos|euros?|reais|pesos|dollars|d[oó]lares|lit(?:re|er|ro)s|met(?:re|er|ro)s|"
    r"points|pontos|puntos|pts"
)
"""A pattern for the units that people write after a name or a number."""
NUMBER_AND_UNIT = re.compile(rf"(?i)(-?\d(?:[\d.,]*\d)?) ?({UNIT}|(?<= )/ \d+)\.?")
_SHORT_UNIT = re.compile(rf"(?i)(?=.{{1,5}}$)(?!d[aií]|year|a[nñ]o|ho[ur]|meses|min|[slw]$)(?:{UNIT})")
"""A unit that is no word of a name, as "days" or "min" may be."""
_SPELLINGS = {
    "m2": "m²",
    "m3": "m³",
    "cm2": "cm²",
    "cm3": "cm³",
    "km2": "km²",
    "ft2": "ft²",
    "kmh": "km/h",
    "pct": "%",
}

_SIGNS = {
    "identifier": r"id|idx|uid|rownames?|row names|unnamed|cpf|rg|dni|nif|nie|nia|rut|curp|ssn|cedula|"
    r"legajo|expediente|passport|pasaporte|passaporte|isbn|sku|zip|zipcode|postcode|cep|postal|"
    r"whatsapp|protocolo|folio|prontuario|identifica(?:tion|cao|cion)|nusp",
    "code": r"matricula|enrol+ment|ra|carne|phone|telefone|telefono|celular|ticket|seat|codigo|cod|code|"
    r"serial|inscricao|boleta|clave|ref|referenc(?:e|ia)",
    "index": r"index|indice",
    "numbering": r"no|n|nr|nro|num|numero|number|#|i|pos|position|posicao|posicion|item|cas[eo]|"
    r"ord(?:er|em|en)|seq|sn|rows?|line|linea|linha|fila|obs|observation|observacao|observacion|sample|"
    r"amostra|muestra|record|registro|roll|chamada|lista|student|pupil|alun[oa]|alumn[oa]|estudi?ante|"
    r"subject|sujeito|sujeto|participante?|respondent|patient|paciente|customer|cliente?|employee|"
    r"trial|attempt|tentativa|intento|ensaio|ensayo|run",
    "repeat": r"(?:trial|attempt|tentativa|intento|ensaio|ensayo|run|rep|replicat?e?|reading|leitura|"
    r"lectura|measurement|medida|medicao|medicion) ?\d",
    "group": r"turma|grupo|group|section|secao|seccion|period[oe]?|block|bloco|sala|salon|aula|room|team|"
    r"equip[eo]|table|mesa|bench|bancada|homeroom|set|form|paralelo|comision",
    "fitted": r"predicted|fitted|residuals?|residuos?|previsto|predicho|predito|ajustado|trendline|"
    r"rank|ranking|puesto|colocacao",
    "uncertainty": r"uncertainty|incerteza|incertidumbre|sd|std|stdev|deviation|desvio|desviacion|"
    r"err(?:or|o)(?= (?:in|de|d[oa]|en|bar|abs\w*|rel\w*|est\w+|padrao)\b)|[±δσ]\w?",
    "kind": r"digits?|digitos?|species|especies?|variety|variedade?|category|categoria",
    "year": r"years?|yr|anos?|anio|jahr|annee",
    "measure": r"^[a-hj-mo-z]\d?$|time|tiempo|tempo|days?|dias?|weeks?|semanas?|months?|mes|meses|"
    r"years?|anos?|hours?|horas?|minutes?|minutos?|seconds?|segundos?|quarter|trimestre|semestre|"
    r"period[oe]?|epochs?|epocas?|steps?|passos?|pasos?|trials|attempts|tentativas|intentos|rounds?|"
    r"rodadas?|sessions?|sessao|sesion|levels?|nivel|grade|grado|serie|degree|stage|etapa|dos[ei]s?|age|"
    r"idade|edad|size|tamanh?o|quantity|qty|quantidade|cantidad|units|unidades|count|rooms|bedrooms|"
    r"quartos|habitaciones|experien(?:ce|cia)|workers|trabajadores|trabalhadores|population|populacao|"
    r"poblacion|distanc(?:e|ia)|temperatur[ae]|area|gdp|pib|income|renda|ingresos?|habitantes|"
    r"inhabitants|lines|linhas|lineas|mileage|quilometragem|kilometraje|votes|votos|views|followers|valor|value",
    "outcome": r"^y$|target|label|outcome|result(?:ado)?|situacao|alvo|price|preco|precio|"
    r"rent|aluguel|alquiler|"
    r"salary|salario|sales|vendas|ventas|profit|lucro|notas?|marks?|score|calificacion|^grade$|"
    r"(?:final|exam|test) grade|puntaje",
    "target": r"y|^clas(?:s|se|e)$|cost[eo]?|custo|revenue|charges|yield|weight|peso|mass|mpg|consumo|"
    r"survived|sobreviveu|passed|pass|passou|aprovad[oa]|aprobad[oa]|aprobo|bought|comprou|sold|won|churn|"
    r"default|fraud|admitted",
}
_SIGN_PATTERNS = {sort: re.compile(rf"(?<![^ ])(?:{words})(?![^ ])") for sort, words in _SIGNS.items()}
_NUMBER = re.compile(r"\b(?:no?|nro?|num|numero|number)\b(?!.*(?:s\b|\bp[eo]r\b))")
_COUNT_OF = re.compile(r"\b(?:of|de|per|por)\b")


def name_and_unit(header: str) -> tuple[str, str]:
    """`Área (m²)` gives Área and m², and `body_mass_g` body mass and g."""
    name, unit = header, ""
    if bracketed := re.fullmatch(r"(.*\S)[ _]*[(\[]([^()\[\]]{1,20})[)\]]", header):
        name, unit = bracketed[1], bracketed[2].strip()
    elif slashed := re.fullmatch(rf"(?i)(.{{2,}}) / ((?:{UNIT})|[^\W\d]{{1,2}})", header):
        name, unit = slashed[1], slashed[2]
    elif (
        last := re.fullmatch(r"(.{2,}?)(?:_| ?, | (?=\S{2}|[%$€]))(?:(?:in|em|en)[_ ])?([^_ ]+)", header)
    ) and (_SHORT_UNIT.fullmatch(last[2])):
        name, unit = last[1], _SPELLINGS.get(last[2].lower(), last[2])
    # An underscore before an index, as in x_1, is no space.
    return re.sub(r"(?<=\w\w)_+|(?<=[^\W_])_+(?=[^\W\d]{2})", " ", name).strip() or header, unit


def sorts_of(header: str) -> set[str]:
    """What the words of a header suggest, in English, Portuguese or Spanish. Values have the last word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[nN])\.?[°º]", " ", name_and_unit(header)[0])
    words = " ".join(re.findall(r"\w+|[#±]", folded(spaced).replace("_", " ")))
    sorts = {sort for sort, pattern in _SIGN_PATTERNS.items() if pattern.search(words)}
    numbering = _SIGN_PATTERNS["numbering"].findall(words)
    if re.fullmatch("cod|code|codigo|ref|referenc(?:e|ia)", words) or (
        len(numbering) > 1 and _NUMBER.search(words)
    ):
        sorts.add("identifier")  # As in "número de lista" and "roll no".
    elif numbering and _COUNT_OF.search(words) and not sorts & {"identifier", "code"}:
        sorts ^= {"numbering", "count"}  # As in "number of rooms", but also in "número de cuenta".
    if "outcome" in sorts:
        sorts.add("target")
    return sorts | ({"numbering"} if re.search(r"\w(?:id|no|num)$", words) else set())


def text_for(entries: Sequence[str], *names: str) -> str | None:
    """The text of the last COLUMN=TEXT that has one of these names. A name may hold an equals sign itself."""
    for name in names:
        for entry in reversed(entries):
            parts, signs = entry.split("="), name.count("=") + 1
            if len(parts) > signs and folded("=".join(parts[:signs])) == folded(name):
                return "=".join(parts[signs:]).strip()
    return None
