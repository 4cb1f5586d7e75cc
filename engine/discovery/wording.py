"""What discovery knows of a language. The lists are model-written, and belong to no domain."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from ...dsl.rulebook import Rulebook
from ...kb.knowledge import Knowledge
from ...kb.packs import pack_texts

SENTIMENT = "sentiment"

# Words that any review may use, whatever it is about: vague nouns, light verbs, the calendar.
_VAGUE = {
    "en": """thing stuff way lot bit kind sort type part end point fact case reason idea couple
        number level rest half sense term course matter aspect example instance means regard behalf
        people person man woman guy lady girl boy individual human self folk life world earth year
        month week day today yesterday tomorrow morning afternoon evening night moment period future
        past occasion age date review star rating comment word opinion experience situation issue
        problem job place area lack mind hand step time one name top chance thought feeling amount
        plenty ton dozen decade side use work need look try turn state line spot item while product
        customer client user ease none being notch beginning back entire whole single able overall
        little real actual previous recent current different certain main sure new old big long high
        low other same many much more most few several only own such first last next second various
        less least full huge total multiple initial be have do get go make take give see say put
        keep show seem become set run meet allow change cause consider decide choose mention notice
        remember begin stop stay live walk come know think want feel find tell let like thank
        recommend happen start continue leave bring believe mean wish hope receive provide include
        ask hear january february march april may june july august september october november
        december monday tuesday wednesday thursday friday saturday sunday""",
    "pt": """coisa jeito modo maneira tipo parte fim final ponto fato caso motivo razão ideia resto
        exemplo acordo verdade entanto relação questão respeito geral pessoa gente homem mulher cara
        vida mundo ano mês mes semana dia hoje ontem amanhã manhã noite momento período futuro data
        avaliação estrela nota comentário opinião experiência situação problema falta pena hora vez
        tempo lado forma conta nível nome uso item gosto causa direito condição parabéns parabens
        ser estar ter ir fazer poder dizer saber haver usar utilizar parecer sair tirar tomar
        primeiro primeira segundo segunda último outro outra mesmo mesma novo nova grande pequeno
        alto alta baixo baixa maior menor pouco muito vários várias varias próprio produto cliente
        consumidor usuário bem certeza cima estado recomendo gostei comprei recebi fiquei fiz dei
        indico adorei amei adorou obrigado obrigada certinho direitinho comprar esperar único única
        unico unica inteiro seguinte anterior demais super mega pra pro vcs tbm nao ficar achar
        deixar vir dar querer precisar passar dever ver falar pedir recomendar indicar gostar
        receber colocar acontecer começar continuar levar conseguir janeiro fevereiro março abril
        maio junho julho agosto setembro outubro novembro dezembro domingo sábado feira""",
}
_OWNERS = {"en": "my our", "pt": "meu minha meus minhas nosso nossa"}
_NEGATIONS = {"en": "not n't no never without", "pt": "não nao nem nunca sem"}
_POINTERS = {"en": "this", "pt": "esse essa este esta desse dessa deste desta nesse nessa"}


@dataclass(frozen=True)
class Wording:
    stops: frozenset[str]  # spaCy's stop words
    vague: frozenset[str]  # words that name nothing by themselves
    owners: frozenset[str]  # as in "my knee"
    pointers: frozenset[str]  # as in "this phone"
    negations: frozenset[str]
    opinions: Mapping[str, float]


def wording(knowledge: Knowledge) -> Wording:
    """Opinion words are the shipped ones, and those of the user's own `sentiment` lexicon."""
    from spacy.util import get_lang_class

    language, books = knowledge.language, [knowledge.rulebook]
    stops = get_lang_class(language).Defaults.stop_words
    if language in _VAGUE:
        books.insert(0, _shipped(language))
    lexicons = [book.lexicons[SENTIMENT] for book in books if SENTIMENT in book.lexicons]
    return Wording(
        frozenset(stops),
        frozenset(_VAGUE.get(language, "").split() or stops),
        frozenset(_OWNERS.get(language, "").split()),
        frozenset(_POINTERS.get(language, "").split()),
        frozenset(_NEGATIONS.get(language, "").split()),
        {
            e.word.lower(): e.score
            for each in lexicons
            for e in sorted(each.entries, key=str)
            if e.score
        },
    )


@cache
def _shipped(language: str) -> Rulebook:
    return Rulebook.parse(pack_texts("opinion", language)[SENTIMENT])
