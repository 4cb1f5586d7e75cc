"""What discovery knows of a language. The lists are model-written, and belong to no domain."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...dsl.rulebook import Rulebook
from ...kb.knowledge import Knowledge
from ...kb.packs.catalogue import shipped_file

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
        ask hear can will offer add deal january february march april may june july august
        september october november december monday tuesday wednesday thursday friday saturday
        sunday""",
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
        unico unica inteiro seguinte anterior demais super mega pra pro você vocês vcs tbm nao ficar
        achar deixar vir dar querer precisar passar dever ver falar pedir recomendar indicar gostar
        receber colocar acontecer começar continuar levar conseguir janeiro fevereiro março abril
        maio junho julho agosto setembro outubro novembro dezembro domingo sábado feira""",
}
# Verdicts that fit anything, the act of buying, the reviewer and the people around them.
_GENERIC = {
    "en": """good great nice fine okay decent excellent wonderful amazing awesome fantastic perfect
        lovely brilliant superb outstanding exceptional terrific fabulous incredible phenomenal
        impressive positive negative best better well bad worse worst poor terrible horrible awful
        dreadful appalling disgrace shame ashamed mediocre average lousy unacceptable ridiculous
        wrong right happy unhappy glad pleased satisfied impressed impress thrilled delighted
        grateful thankful appreciate enjoy love lover hate dislike favorite favourite fan prefer
        disappointed disappointing disappoint disappointment surprised surprise regret expect
        expectation complaint complain fault praise avoid recommendation improve improvement
        possible important buy purchase husband wife partner spouse boyfriend girlfriend family
        friend kid child son daughter baby mother father mom mum dad parent sister brother grandson
        granddaughter relative colleague annoying annoyed frustrating frustrated drawback downside
        pro con special trouble result help patient guest passenger traveller traveler visitor
        tourist buyer shopper reader""",
    "pt": """bom boa ótimo ótima otimo excelente exelente maravilhoso maravilhosa perfeito perfeita
        legal bacana show top incrível sensacional fantástico espetacular melhor pior ruim péssimo
        péssima horrível terrível razoável mediano regular positivo negativo errado certo feliz
        contente satisfeito satisfeita insatisfeito insatisfeita satisfação satisfatório
        decepcionado decepcionada decepção decepcionar arrepender arrependido surpreender adorar
        amar odiar aprovar aprovado agradar expectativa espectativa superar superou atender atende
        atendeu esperado necessidade reclamar reclamação avaliar melhorar possível importante ideal
        compra adquirir aquisição marido esposa esposo namorado namorada família amigo amiga filho
        filha criança bebê mãe pai irmão irmã neto neta sobrinho sobrinha presente opção escolha
        escolher surpresa paciente hóspede passageiro viajante turista comprador leitor dica
        dúvida""",
}
# Said of all sorts of things, so that they belong to the aspect of whatever they are said of.
_RELATIVE = {
    "en": """small large tiny massive short easy hard difficult simple tough difficulty struggle
        light dark strong weak heavy quick fast slow""",
    "pt": """fácil difícil simples dificuldade facilidade enorme curto longo forte fraco leve claro
        escuro rápido rápida lento resultado ajuda ajudar""",
}
# Names for what only adjectives or verbs express: "rude" and "polite" are of courtesy.
_QUALITIES = {
    "en": """speed ease difficulty friendliness courtesy rudeness helpfulness kindness honesty
        professionalism expertise thoroughness reassurance listening explanation communication
        clarity accuracy reliability durability strength breakage repair replacement cleanliness
        comfort safety noise temperature size weight thickness softness hardness brightness colour
        appearance smell taste freshness texture price availability choice convenience waiting delay
        crowding fit stability enjoyment boredom humour learning understanding preparation setup
        cancellation returns ordering delivery payment contact anxiety pain health interest beauty
        originality usefulness""",
    "pt": """rapidez facilidade dificuldade simpatia cortesia grosseria atenção honestidade
        competência explicação comunicação clareza precisão confiabilidade durabilidade resistência
        quebra conserto troca limpeza conforto segurança barulho temperatura tamanho peso espessura
        maciez brilho cor aparência cheiro sabor textura preço disponibilidade variedade praticidade
        espera atraso lotação caimento estabilidade diversão leitura compreensão preparo instalação
        cancelamento devolução entrega pagamento contato funcionamento dor saúde beleza
        interesse originalidade utilidade""",
}
_OWNERS = {"en": "my our", "pt": "meu minha meus minhas nosso nossa"}
_NEGATIONS = {"en": "not n't no never without", "pt": "não nao nem nunca sem"}
_POINTERS = {"en": "this", "pt": "esse essa este esta desse dessa deste desta nesse nessa"}


@dataclass(frozen=True)
class WordClasses:
    stops: frozenset[str]  # spaCy's stop words
    vague: frozenset[str]  # words that name nothing by themselves
    generic: frozenset[str]  # words that are no aspect, nor are those most like them
    relative: frozenset[str]
    qualities: tuple[str, ...]
    owners: frozenset[str]  # as in "my knee"
    pointers: frozenset[str]  # as in "this phone"
    negations: frozenset[str]
    opinions: Mapping[str, float]


def word_classes_of(knowledge: Knowledge) -> WordClasses:
    """Opinion words are the shipped ones, and those of the user's own `sentiment` lexicon."""
    from spacy.util import get_lang_class

    language = knowledge.language
    books = Rulebook((shipped_file(language, SENTIMENT),)), knowledge.rulebook
    lexicons = [book.lexicons[SENTIMENT] for book in books if SENTIMENT in book.lexicons]
    entries = (entry for each in lexicons for entry in sorted(each.entries, key=str))
    return WordClasses(
        stops=frozenset(get_lang_class(language).Defaults.stop_words),
        vague=frozenset(_VAGUE[language].split()),
        generic=frozenset(_GENERIC[language].split()),
        relative=frozenset(_RELATIVE[language].split()),
        qualities=tuple(_QUALITIES[language].split()),
        owners=frozenset(_OWNERS[language].split()),
        pointers=frozenset(_POINTERS[language].split()),
        negations=frozenset(_NEGATIONS[language].split()),
        opinions={entry.word.lower(): entry.score for entry in entries if entry.score},
    )
