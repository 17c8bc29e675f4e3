"""Reading is for English. This tells when a reply is plainly in something else."""

from askbot.history.text import own_words

from .words import FUNCTION_WORDS, plain, word_set

# Common words of other languages in Latin script that are not also English words.
_FOREIGN_WORDS = word_set("""
    el los las una unos unas que por para pero muy como cuando donde esta está estoy es sí lo del
    fue nada gracias hace tiempo cola fila más menos minutos hora horas bueno malo creo sé yo tengo
    le les des une est je pas oui très avec dans sur il nous vous mais cest jai sais merci environ
    heure heures attente et du au qui ça peu cétait
    der das und ist nicht ich ein eine nein ja sehr mit auf für es habe keine etwa ungefähr minuten
    stunde stunden danke weiß gut schlecht halbe aber auch zu gewartet
    não nao sim uma muito com foi obrigado mais eu cerca em os sei
    che di sono molto grazie minuti ore circa ho della è anche
    het een niet ik van zijn ongeveer uur nee geen
    och är inte jag det ikke minuter nie jest się tak minut bardzo
    bir çok değil evet hayır dakika yang tidak saya menit sekitar hai nahi
    de la en un se
""")
_ENGLISH = (FUNCTION_WORDS | word_set("yes not min mins dont try use")) - word_set("a me in")


def is_foreign(text: str) -> bool:
    words = [word for word in plain(own_words(text)).split() if not word.isdigit()]
    letters = "".join(words)
    if 2 * sum(letter > "\u036f" for letter in letters) > len(letters) > 1:
        return True
    foreign = sum(word in _FOREIGN_WORDS for word in words)
    accented = sum(not word.isascii() for word in words)
    english = sum(word in _ENGLISH for word in words)
    enough = foreign >= 2 or (foreign and (accented or len(words) == 1)) or accented >= 3
    return bool(enough) and foreign + accented > max(2 * english, len(words) / 6)
