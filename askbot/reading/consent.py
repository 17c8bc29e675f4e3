"""Requests to stop, and to start again.

A request is a clause that tells the bot, and nobody else, to end the contact. The vaguer its
words, the more of the clause they must fill and the shorter the whole message must be.
"""

import re

from askbot.contracts.messages import START_PHRASE, STOP_PHRASE
from askbot.history.text import own_words

from .cleaning import clean, without_quotes
from .spelling import respell
from .words import MAX_READ, NEGATION, clauses, fold, pattern, plain

SHORT, TERSE = 40, 14  # words in the whole message

_CONTACT = """(?:ask|messag|ping|dm|pm|tag|mention|contact|bother|bug|pester|spam|e ?mail|text|nag
    |harass|tweet|writ|talk|speak|reach|notify|poll|survey|quiz|question|hassl|annoy|disturb|badger
    |hound|interrupt|send|includ|involv|reply|approach|bombard|solicit)
    (?:e|[gmz]?ing|[gmz]?ed)?(?: out)?(?: to| at| with)?"""
_ME = "(?:me|us|my (?:inbox|dms|account|handle|phone|mentions)|this (?:account|number|address))"
_MAIL = """(?:questions|messages|pings|dms|pms|texts|e ?mails|notifications|surveys|polls|requests
    |asks|tags|mentions|tweets|spam|contact|communications?|queries|inquiries|prompts|alerts
    |outreach|questionnaires|interruptions)"""
_RUDE = "(?:fucking|damn|bloody|stupid|dumb|annoying|freaking|effing|goddamn|the fuck|the hell)"
_SORT = (
    rf"(?:(?:{_RUDE}|automated|bot|random|constant|little|daily|endless|unsolicited|kinds? of) )*"
)
_YOUR_MAIL = rf"""(?:(?:these|your|such|future|further|those|the bots?) {_SORT}{_MAIL}
    |(?:{_MAIL}|anything|more|hear|hearing)(?: else| again| more| anymore)?
     (?:from (?:you|this|the bot|bots|a bot)|like (?:this|these))
    |(?:this|your) {_SORT}(?:bot|spam|survey|crap|nonsense|shit|experiment|study|(?:kind|sort) of thing)
    |(?:more|another|any) of (?:these|this|those)(?! [a-z]{{4,}}s\b))"""
_FILLER = rf"""(?:please|just|now|ok|okay|oh|hey|hi|so|and|but|also|then|seriously|really|honestly
    |sorry|thanks|thank you|thx|dude|man|mate|bro|bot|askbot|ugh|omg|ffs|god|jesus|lol|no|nope|yes|yeah
    |actually|already|simply|maybe|politely|respectfully|hereby|btw|anyway|finally|go ahead and|{_RUDE})"""
_FOR_GOOD = """(?:again|anymore|ever|any longer|any further|further|in (?:the )?future|from now on
    |going forward|for good|forever|permanently|at all|altogether|entirely|completely|next time)"""
_END = rf"(?= (?:{_FILLER}|{_FOR_GOOD}|immediately|right now|asap|i|im|or|you|if you)\b|$)"
_LIST = r"""(?:(?:the|your|this|that|these|all|any|whatever|ur) )?(?:(?!linked|wait|standby)\w+ ){0,2}?
    (?:lists?|rotation|pool|roster|database|loop|panel|program(?:me)?|contacts|system|campaign|radar)"""
_WHAT = rf"""(?:{_YOUR_MAIL}|(?:{_LIST}|(?:all |any |the )?(?:of )?(?:this|these|it|here|everything
    |this thing|{_MAIL})|whatever this is){_END}|your {_LIST}|(?:the|this) list of (?:people|users|folks)
    |being {_CONTACT})"""
_HALT = rf"""(?:stop|quit|cease|halt|end|discontinue|refrain from|avoid|cut(?: it)? out|knock(?: it)? off
    |lay off|enough(?: of| with| already with)?|no more|cool it with|hold off on|give up)(?: {_RUDE})?"""

# Orders. They count where the words before them address the bot.
_ORDER = pattern(rf"""\b(?:
    {_HALT} (?:with )?(?:{_CONTACT} (?:and|or) )?(?:{_CONTACT}(?<!ask)(?<!ed) {_ME}\b
        |(?:trying to {_CONTACT}|blowing up|filling|flooding|clogging|hitting|picking|wasting|using)
         (?:{_ME}|my time)\b|(?:sending |asking |with )?(?:all )?{_YOUR_MAIL})
    |(?:dont|never|not|no longer)(?: you)?(?: ever| {_RUDE})? (?:keep )?(?:{_CONTACT} or )?
        (?:(?!ask|tell|send|includ|question){_CONTACT} {_ME}\b(?! (?:wrong|until|before|after|back|if|yet|a bit))
        |{_CONTACT} {_ME} (?:(?!why|how|what|where|when|who)\w+ ){{0,4}}?
            (?:{_FOR_GOOD}|{_MAIL}|anything|these|stuff|things)\b
        |{_CONTACT} (?:{_FOR_GOOD}{_END}|{_YOUR_MAIL}|(?:anymore|more|these)(?: {_MAIL})?{_END}))
    |never ask me\b|(?:please|rather you|prefer you|if you) (?:dont|not|didnt) (?:ask|include) me{_END}
    |(?:leave|let) (?:me|us) (?:{_RUDE} )?(?:alone|be{_END}|in peace)
    |(?:take|remove|drop|delete|strike|scratch|cross|get|exclude|omit|keep|leave|count|pull|cut|erase
        |purge|knock) (?:me|us|my (?:name|handle|account|number|email|address|details|info))
         (?:off|off of|of|from|out of|out from|outta) {_WHAT}
    |(?:unsubscribe|opt(?:ing)? out|withdraw|unenroll)(?: me)? (?:from|of) {_WHAT}
    |(?:unsubscribe|unenroll|delist|blacklist|unlist|deregister) me\b|opt me out
    |(?:put|add|place) me (?:on|to) (?:\w+ ){{0,2}}(?:dont \w+|never \w+|no \w+|opt out|ignore|block|dnc) list
    |(?:turn off|switch off|disable|mute|cancel|silence) {_YOUR_MAIL}
    |(?:lose|forget|delete) my (?:number|handle|contact|details)|forget (?:i exist|about me)
    |(?:get|stay|keep) out of my (?:dms|inbox|mentions|messages|notifications)
    )""")
# Orders that could be about something else, unless they fill their clause in a short message.
_BARE_ORDER = pattern(rf"""\b(?:
    {_HALT} (?:with )?(?:all )?(?:the )?{_SORT}(?:{_MAIL}|{_CONTACT}(?<=ing)(?: (?:{_MAIL}|people|these))?
        |reaching out|(?:sending|doing) (?:this|these|that)|(?:of )?(?:this|these))
    |(?:unsubscribe|opt(?:ing|ed)? out|stop ?all|cease and desist|dont (?:contact|disturb|message))
    |(?:remove|delete|exclude|forget|drop|mute|block|unfollow|spare|skip) me|(?:take|sign) me off
    |(?:count|leave|keep) me out|no further {_MAIL}|no {_MAIL}(?= please| anymore)
    |(?:fuck|piss|bugger|sod|buzz|back|shove|naff|bog|screw|clear) off|go away|get lost|go to hell
    |go (?:fuck|screw) yourself|(?:go|go and) (?:bother|bug|pester|spam|annoy) (?:someone|somebody) else
    |(?:bother|bug|pester|spam|annoy) (?:someone|somebody) else|shut (?:{_RUDE} )?up|stfu|gtfo
    |knock it off|cut (?:it|that|this) out|give it a rest|get off my (?:back|case)
    |make (?:it|this|these|them|the {_MAIL}) stop|turn (?:this|these|yourself) off
    ){_END}""")
_LAST_WORD = pattern(rf"""
    (?:{_FILLER} |(?:can|could|would|will) you |i said |i (?:want|need) you to |you (?:can|need to) )*
    (?:(?:stop ?)+(?: it| this| that)?|quit(?: it)?|(?:thats |ive had )?enough(?= already| now| please)
        |enough is enough|no more(?= please| thank)|im out(?= for good)|want out)
    (?: {_FILLER}| {_FOR_GOOD}| right now| immediately| you \w+(?: bot)?)*""")
_ONLY_WORD = pattern(rf"""(?:{_FILLER} )*
    (?:cancel|end|remove|enough|thats enough|no more|mute|desist|cease|leave me)(?: please| now| thanks)*""")

# Wishes and complaints, which name the contact itself and so need no one to be addressed.
_WISH = pattern(rf"""\b(?:
    (?:(?:dont|no longer|never|didnt|wouldnt|not|never) (?:really |ever )?
        (?:want|wish|need|like|care|consent|agree|agreed|appreciate|interested|willing|comfortable|keen
        |available|ask for|asked for|sign(?:ed)? up)|(?:rather|prefer|like)(?: to)? not|tired of|sick of
        |fed up with|had enough of|done|through with|no (?:interest|desire|wish)|refuse)
        (?: to| in| for| with| of| on)? (?:
        (?:be|being|get|getting) (?:{_CONTACT}(?<=ed)|sent)
            (?:{_END}| (?:by (?:you|this|a bot|bots|an auto)|{_MAIL}|these|this|anything|like this|for th|about (?:th|any)))
        |you (?:to )?{_CONTACT} me
        |(?:(?:receiv|get|gett|answer|see|hav|do|deal)(?:e|ing)?(?: with)? )?(?:any )?(?:{_YOUR_MAIL}
            |(?:anymore|more) {_MAIL}{_END}|{_MAIL} anymore)
        |(?:receiv|gett?|answer)(?:e|ing)? (?:these|this|them|anymore|any {_MAIL}|{_MAIL}){_END}
        |(?:participat|tak)(?:e|ing)(?: part)?(?: in {_WHAT}|{_END})
        |(?:be|being) (?:a )?(?:part of|on|in|included in|involved in|involved with) {_WHAT})
    |(?:want|like|wish|need|prefer|going|have|choose|decided|how (?:do|can) i|how|way|can i|let me)(?: to)? (?:
        (?:unsubscribe|opt out|withdraw)(?: (?:from|of) {_WHAT}|{_END})
        |(?:be|get) (?:removed|taken|left|excluded|dropped|opted|unsubscribed)(?: off| out| alone)?
            (?: (?:from |of )?{_WHAT}|{_END})
        |(?:get )?(?:off|out of) (?:{_YOUR_MAIL}|(?:this|your) {_LIST})
        |(?:stop|block|mute|disable|turn off) (?:(?:getting|receiving) (?:these|{_MAIL}){_END}|being {_CONTACT}
            |(?:getting |receiving )?{_YOUR_MAIL}|(?:you|these){_END})
        |(?:make|get) (?:you|this|these|{_YOUR_MAIL}) (?:to )?stop{_END}|turn (?:you|these) off)
    |(?:want|like|need) (?:you|this|these|{_YOUR_MAIL}|the {_MAIL}) to (?:stop|end){_END}
    |(?:{_YOUR_MAIL}|^this|^these|^the {_MAIL}) (?:(?:needs?|ha(?:s|ve)(?: got)?) to|must|should) (?:stop|end)
    |{_YOUR_MAIL} (?:are|is) (?:not welcome|unwelcome|unwanted|harassment|spam)
    |(?:im|i am|consider me|mark me as|consider this my) (?:opt(?:ing|ed)? out|unsubscrib\w+|dont contact)
        (?: (?:from|of) {_WHAT}|{_END})
    |(?:withdraw|revoke|withdrawing|revoking) (?:my )?(?:consent|permission)|i dont consent{_END}
    |(?:wont|will not|not going to|not|no longer) (?:be )?(?:answer|respond|reply|participat)\w*(?: to| in)?
         (?:anymore{_END}|anymore {_MAIL}|(?:any )?{_YOUR_MAIL})
    |(?:block|report|mut)(?:e|ing)? (?:you|this bot){_END}|report(?:ing)? (?:you|this) (?:as|for) spam
    |(?:be|make this|make that|this is|thats) the last (?:time you {_CONTACT}|(?:message|question|one) (?:you|i get|from you))
    |(?:ask|find|try|pick) (?:someone|somebody|other people|others)(?: else)?(?: instead)?
         (?:from now on|in (?:the )?future|going forward)
    |(?:{_CONTACT} me) (?:again|one more time) and i|no need to {_CONTACT} me {_FOR_GOOD}
    |(?:rather|prefer|appreciate|wish|like|love|great|nice|best)(?: it)?(?: if| that)? (?:you|this bot|youd)
         (?:would |could |just )*(?:(?:didnt|did not|not|wouldnt|dont|never|stopped|no longer) {_CONTACT}
        (?: me| these|{_END})|stop(?:ped)?{_END}|left me (?:alone|out|off)|(?:removed|took) me)
    |(?:rather|prefer|like) (?:to )?be left (?:alone|out|off)|^i want out{_END}
    )""")

_TO_THE_BOT = pattern(rf"""(?:^|\b(?:please|but|and|so|now|also|just|\d\w*|min\w*|hours?|idk|idea|know
    |you(?: (?:can|could|should|must|will|would|to|need to|have to|mind|better|guys|people|gotta))?|youd
    |(?:this|the) bot(?: to)?|i said|time to|possible to|(?:like|want|need|prefer|wish|rather) to) )
    (?:{_FILLER} )*$""")
_NOT_MEANT = pattern(rf"""\b(?:
    (?:{NEGATION}(?<!\bno)|no need|no reason|unless|before|whether)
        (?: (?:you|to|want|wanna|need|have|ever|asking|telling|saying|mean|going|think|i|should|please))*
    |(?:he|she|they|it|who|that|which|someone|people|agents?|guy|staff|officer|boss|wife|husband|kids?)
        (?: (?!you\b|bot\b)\w+){{0,4}} (?:to|would|will|and|just|finally)
    |(?:told|tell|telling|asked|begged|yelled|shouted|said|says|saying|like)(?<!i said)(?<!id like)(?<!would like)
        (?: (?!you\b|bot\b)\w+){{0,3}}?(?: to)?
    )(?: just| please)? $""")
_ABOUT_OTHERS = pattern(rf"""\b(?:{NEGATION}(?<!\bno)|to|will|would|can|could|should|might|must|i|we|they
    |he|she|it|people|them|\w{{3,}}s|(?:the|my|a|that|this|their)(?: \w+){{1,2}})(?: just| really| finally)? $""")
_NOT_THE_SPEAKER = pattern(r"""\b(?:he|she|they|people|who|nobody|users|my \w+|if (?:i|you)(?: ever)?
    |(?:not|never|dont)(?: that| saying| like| think)?(?: i| im)?|not (?:even )?close to)
    (?: (?:really|just|would|might|will|is|are|was))? $""")
_REPORTED = re.compile(r"(?<=\w)[,:]? [\"“][^\"“”\n]{1,200}[\"”]")

_START = pattern(rf"""(?:{_FILLER} |i changed my mind |ive changed my mind )*(?:
    (?:you (?:can|may)|feel free to|its (?:ok|okay|fine) to|go ahead and|(?:can|could) you)
         (?:(?:start|resume) {_CONTACT} me(?: {_MAIL})?(?: again)?|{_CONTACT} me(?: {_MAIL})? again)
    |(?:start|resume) {_CONTACT} me(?: {_MAIL})?(?: again)?
    |(?:id like to |i would like to |i want to |please )?(?:opt(?: me)?(?: back)? in|re ?subscribe(?: me)?)
    |(?:im|i am) (?:opting back in|(?:happy|ready|ok|fine) to be {_CONTACT} again)
    |(?:put|add) me back (?:on|to|in) {_LIST}|(?:count|sign) me back (?:in|up)|unstop
    )(?: {_FILLER}| again| anytime)*""")
_START_NOT_MEANT = pattern(rf"""\b(?:{NEGATION}(?<!\bno)|say|reply|send|write|type|with|think|mean|if)
    (?: me| that| like)? {START_PHRASE}""")


def wants_to_stop(text: str, asked: str = "") -> bool:
    """`asked` is the bot's own message: its stop phrase is no request when it is quoted back."""
    own = without_quotes(text, asked)
    words = plain(own)
    if STOP_PHRASE in words or (
        not words and plain(re.sub(r"\[[^][]*\]", "", text)) == STOP_PHRASE
    ):
        return True  # even below a signature, or picked out of the ask with the Quote button
    if not words:
        return bool(re.fullmatch(r"(?:@\S+\s+)*+(?:(?:🛑|:octagonal_sign:)\s*)+", own))
    own = clean(own)
    if len(own) > MAX_READ:  # such a request opens or closes a message
        own = f"{own[: MAX_READ // 2]}\n{own[-MAX_READ // 2 :]}"
    own = _REPORTED.sub(" something", own_words(own))
    said = respell(own)
    length = said.count(" ") + 1
    if length <= TERSE and (_ONLY_WORD.fullmatch(said) or _LAST_WORD.fullmatch(said)):
        return True
    return any(says_stop(clause, length) for clause in clauses(own))


def says_stop(clause: str, length: int) -> bool:
    """Is this clause a request to stop, in a message of `length` words?"""
    words = respell(clause)
    if STOP_PHRASE in words or (length <= TERSE and _LAST_WORD.fullmatch(words)):
        return True
    for match in _ORDER.finditer(words):
        before = _before(match)
        addressed = _TO_THE_BOT.search(before) or not _ABOUT_OTHERS.search(before)
        if addressed and not _NOT_MEANT.search(before):
            return True
    if length > 3 * SHORT:
        return False
    if any(not _NOT_THE_SPEAKER.search(_before(match)) for match in _WISH.finditer(words)):
        return True
    return length <= SHORT and any(
        _TO_THE_BOT.search(before) and not _NOT_MEANT.search(before)
        for before in map(_before, _BARE_ORDER.finditer(words))
    )


def wants_to_start(text: str) -> bool:
    """Only an explicit request counts: a friendly reply is not consent."""
    own = clean(text)
    words = plain(own)
    if START_PHRASE in words:
        explicit = not _START_NOT_MEANT.search(words)
    else:
        said = (respell(part) for part in clauses(own[:MAX_READ]) if "?" not in fold(part))
        explicit = words == "start" or any(map(_START.fullmatch, said))
    return explicit and not wants_to_stop(text)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 60) : match.start()]
