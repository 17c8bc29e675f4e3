"""The ways to say "stop", as patterns over `respell`ed words. `consent` says when each counts."""

from .words import NEGATION, pattern

CONTACT = """(?:ask|messag|ping|dm|pm|tag|mention|contact|bother|bug|pester|spam|e ?mail|text|nag
    |harass|tweet|writ|talk|speak|reach|notify|poll|survey|quiz|question|hassl|annoy|disturb|badger
    |hound|interrupt|send|includ|involv|reply|approach|bombard|solicit|troubl|consult|poke?
    |follow(?:ing)? up|get(?:ting)? in touch|hit(?:ting)? up|check(?:ing)? in)
    (?:e|[gmz]?ing|[gmz]?ed)?(?: out)?(?: to| at| with)?"""
_ME = """(?:me|us|this (?:account|number|address)
    |my (?:inbox|dms|account|handle|phone|mentions|tweets|posts|feed|notifications|way))"""
_MAIL = """(?:questions|messages|pings|dms|pms|texts|e ?mails|notifications|surveys|polls|requests
    |asks|tags|mentions|tweets|spam|contact|communications?|queries|inquiries|prompts|alerts
    |outreach|questionnaires|interruptions|follow ?ups|check ins|nudges|correspondence)"""
_RUDE = "(?:fucking|damn|bloody|stupid|dumb|annoying|freaking|effing|goddamn|the fuck|the hell)"
_SORT = rf"""(?:(?:{_RUDE}|automated|bot|random|constant|little|daily|endless|unsolicited|survey
    |(?:kind|sort|type)s? of) ){{0,3}}"""
_YOUR_MAIL = rf"""(?:(?:these|your|such|future|further|the bots?|bot|automated) {_SORT}{_MAIL}
    |(?:{_MAIL}|anything|more|hear|hearing|word|message|question)(?: else| again| more| anymore)?
    [ ](?:from (?:you|this (?:bot|account|thing)|the bot|bots|a bot|askbot)|like (?:this|these))
    |(?:this|your) {_SORT}(?:bot|spam|survey|(?:kind|sort) of thing))\b"""
FILLER = rf"""(?:please|just|now|ok|okay|oh|hey|hi|so|and|but|also|then|seriously|really|honestly
    |sorry|thanks|thank you|thx|dude|man|mate|bro|bot|askbot|ugh|omg|ffs|god|jesus|lol|no|nope|yes
    |yeah|actually|already|simply|maybe|politely|respectfully|hereby|btw|anyway|go ahead and
    |for me|{_RUDE})"""
_FOR_GOOD = """(?:again|anymore|ever|any longer|any further|further|in (?:the )?future|from now on
    |going forward|for good|forever|permanently|at all|altogether|entirely|completely
    |from here on|moving forward|henceforth)"""
_END = rf"(?= (?:{FILLER}|{_FOR_GOOD}|immediately|right now|asap|next time|i|im|or|you|if you)\b|$)"
_LIST = r"""(?:(?:the|your|this|that|these|all|any|whatever|whichever) )?
    (?:(?!linked|wait|standby|guest|upgrade)\w+ ){0,3}?(?<!wait )(?<!standby )(?<!waiting )
    (?:lists?|rotation|pool|roster|database|loop|panel|program(?:me)?|contacts|system|campaign
    |radar|service|study|experiments?|research|records|distribution|recipients)\b"""
_WHAT = rf"""(?:{_YOUR_MAIL}|(?=your|whatever|whichever){_LIST}|being {CONTACT}|(?:{_LIST}
        |(?:all |any |the )?(?:of |further |future |more )?(?:this|these|it|here|all|everything
            |this thing|{_MAIL})|whatever this is|(?:any |all )?future (?:ones|rounds)){_END}
    |(?:the|this) (?:list|pool|group) of (?:people|users|folks))"""
_THEM = "(?:this|these|them|it|that|those)(?: things?| stuff| crap| shit| nonsense)?"
_HALT = rf"""(?:stop|quit(?: it)?|cease|halt|end|discontinue|refrain from|avoid|cut(?: it)? out
    |knock(?: it)? off|lay off|enough(?: of| already)?|no more(?: of)?|cool it|hold off on)
    (?: with| w)?(?: {_RUDE})?"""

ORDER = pattern(rf"""\b(?:{_HALT} (?:(?:{CONTACT} (?:and|or) )?{CONTACT}(?<!ask)(?<!ed) {_ME}\b
        |{CONTACT}(?<=ing) (?:people|strangers) who|(?:trying to {CONTACT}|blowing up|filling
            |flooding|clogging|hitting|picking|wasting|sliding into|popping up in|coming to|roping
            |dragging|looping) (?:{_ME}|my time)\b|(?:sending |asking )?(?:all )?{_YOUR_MAIL})
    |(?:dont|never|not(?! \w{{2,}}[^p]ing)|no longer)(?: you)?(?: ever| dare
        | {_RUDE})? (?:keep )?(?:{CONTACT} or )?(?:(?!ask|send|includ|question){CONTACT} {_ME}\b
        (?! (?:wrong|until|before|after|back|if|yet|a bit|at|on|unless|tonight|today))
        |(?:{CONTACT}|come to|pick|loop) {_ME} (?:(?!why|how|what|where|when|who|to do
            |to go)\w+ ){{0,4}}?(?:{_FOR_GOOD}|{_MAIL}|anything|these|stuff|things|another|more)\b
        |{CONTACT} (?:{_FOR_GOOD}{_END}|{_YOUR_MAIL}|(?:anymore|more|these)(?: {_MAIL})?{_END}))
    |dont (?:put|count on|use|consider|add|keep) me (?:(?:in|on|to|for) {_WHAT}|{_FOR_GOOD})
    |never ask me\b|mind not {CONTACT} me\b|(?:please|rather you|prefer you|if you) (?:dont|not
        |didnt) (?:ask|include) me{_END}|(?:leave|let) (?!us){_ME} (?:{_RUDE} )?(?:alone|be{_END}
        |in peace)|(?:take|remove|drop|delete|strike|scratch|cross|get|exclude|omit|keep|leave
        |leaving|count|pull|cut|erase|purge|scrub|wipe|mute|excuse|exempt|spare|release|free|let|write
        |sign)[ ](?:me|my (?:name|handle|account|number|email|address|details|info|username))[ ]
    (?:off|off of|of|from|out of|out from|outta) {_WHAT}|(?:unsubscribe|opt(?:ing)? out|withdraw
        |unenroll)(?: me)? (?:from|of) (?!it|everything){_WHAT}|(?:unsubscribe|unenroll|delist
        |blacklist|unlist|deregister) me\b|opt me out|(?:put|add|place) me (?:on|to) (?:\w+ ){{0,2}}
    (?:dont \w+|never \w+|no (?!fly)\w+|opt out|ignore|block|dnc|exclusion) list
    |(?:turn off|switch off|disable|mute|cancel|silence|spare me) {_YOUR_MAIL}{_END}
    |(?:lose|forget|delete) my (?:number|handle|contact|details)|forget (?:that )?i exist
    |(?:get|stay|keep) (?:out of|outta|off) my (?:dms|inbox|mentions|messages|notifications))""")
"""Orders that count wherever the words before them address the bot."""

BARE_ORDER = pattern(rf"""\b(?:{_HALT} (?:all )?(?:the )?{_SORT}(?:{_MAIL}|(?!talk|speak|writ)
        {CONTACT}(?<=ing)(?: (?:{_MAIL}|people|{_THEM}))?|reaching out|doing (?:this|these|that)
        |this|these)|unsubscribe|opt(?:ing)? out|stop ?all|cease and desist|dont (?:contact|disturb
        |message)|(?:remove|delete|exclude|forget|forget about|drop|mute|block|unfollow|skip) me
    |(?:take|sign|cross|strike) (?:me|my name) off|(?:stop|quit) \w+ing me(?: around)?
    |(?:count|leave|keep) me out|(?:remove|exclude|delete|forget) my (?:account|name
        |e ?mail|data|info)|dont come back|(?:cancel|end) my (?:subscription|participation)
    |no further {_MAIL}|thats enough {_MAIL}(?: for(?: \w+){{1,3}})?|(?<=and )stop
    |no {_MAIL}(?= please| anymore)|(?:disable|turn off) (?:this|these) for (?:me|my account)
    |(?:dont|never|lets not) do this(?= again| anymore)
    |(?:leave|keep) me off|(?:fuck|piss|bugger|sod|buzz|back|shove|naff|bog|screw|clear) off
    |(?:fuck|piss|sod) off with(?: \w+){{1,4}}|shut it|zip it
    |dont make me (?:block|report|mute) you|go away|get lost|go to hell|go (?:fuck|screw) yourself
    |(?:go (?:and )?)?(?:bother|bug|pester|spam|annoy|pick on|harass|hassle|nag) some\w+ else
    |shut (?:{_RUDE} )?up(?! and)|stfu|gtfo|take a hike|beat it|scram|shoo|be ?gone
    |stay away from me|knock it off|cut (?:it|that|this) out|give it a rest|get off my (?:back|case)
    |make (?:it|this|these|them|the {_MAIL}) stop|turn (?:this|these|yourself) off){_END}""")
"""Orders that could be about something else, unless they end a clause of a short message."""

LAST_WORD = pattern(rf"""
    (?:{FILLER} |(?:can|could|would|will) you |i said |you (?:can|need to|should|have to) ){{0,6}}
    (?:(?:stop ?){{1,6}}(?: it| this| that)?|quit(?: it)?(?= please| already| now)|quit it
        |(?:thats |ive had )?enough(?= already| now| please)|enough is enough
        |no more(?= please| thank)|im out(?= for good)|(?<=please )no more|(?:i )?want out)
    (?: {FILLER}| {_FOR_GOOD}| right now| immediately| you \w+(?: bot)?){{0,6}}""")
"""A whole clause: `please stop`."""

ONLY_WORD = pattern(rf"""(?:{FILLER} ){{0,4}}(?:cancel|end|quit|remove|(?:thats |ive had )?enough
    |no more|mute|desist|cease|leave me|halt|discontinue|turn it off|not now not ever
    |id rather you didnt|(?:can|could) you (?:please )?not|can this (?:please )?stop
    |not interested(?: now or)? ever)(?: please| now| thanks| thank you){{0,3}}""")
"""A whole message: `enough`."""

WISH = pattern(rf"""\b(?:(?:(?:dont|no longer|never|didnt|wouldnt|not) (?:really |ever )?(?:want
            |wish|need|like|care|consent(?:ed)?|agreed?|appreciate|interested
            |willing|comfortable|keen|available|ok|okay|open|ask for|asked for)
        |(?:rather|prefer|like|appreciate)(?: to)? not|tired of|sick of|fed up with|had enough of
        |done|through with|refuse|decline|no (?:interest|desire|wish))(?: to| in| for| with
        | of| on)? (?:(?:be|being|get|getting) (?:{CONTACT}(?<=ed)|sent)(?: with)?(?:{_END}
            | (?:by (?:you|this|a bot|bots|an auto)|{_MAIL}|these|this|anything|like this|(?:for
            |about) th))|(?:you|this bot|a bot|bots) (?:to )?{CONTACT} me|(?:(?:receiv|get|gett
            |answer|see|hav|do|deal)(?:e|ing)?(?: with)? )?(?:any |anymore )?(?:of )?(?:{_YOUR_MAIL}
            |(?:(?<=anymore )|more ){_MAIL}{_END}|{_MAIL} anymore)|anymore of (?:these|this){_END}
        |these (?:anymore|again)|(?:do|answer|get) (?:this|these) anymore|(?:receiv|gett?
            |answer)(?:e|ing)? (?:anymore of )?(?:these|them|anymore|(?:any )?{_MAIL}){_END}
        |(?:participat|tak)(?:e|ing)(?<!take)(?: part)?(?: in {_WHAT}|{_END})|take part{_END}
        |(?:be|being) (?:a )?(?:part of|on|in|included in|involved in|involved with) {_WHAT})
    |is there an? (?:opt out|unsubscribe)(?: option| button)?{_END}
    |(?:never|didnt|dont remember) (?:sign(?:ed|ing)? up|opt(?:ed|ing)? in|subscribed?)(?: for
        | to| into)? (?:{_WHAT}|be {CONTACT})|(?:(?:i|id|im)(?: would| really| just| am)* (?:want
            |like|wish|need|prefer|going|choose|love)|how (?:do|can) i|(?:there a|any) way
        |(?:can|could|may) i(?: please)?|let me|^want|^like)(?: to)? (?:(?:unsubscribe|opt out
            |withdraw)(?: (?:from|of) {_WHAT}|{_END})|(?:be|get) (?:removed|taken|left|excluded
            |dropped|opted|unsubscribed)(?: off| out| alone)?(?: (?:from |of )?{_WHAT}|{_END})
        |(?:get )?(?:off|out of) (?:{_YOUR_MAIL}|(?:this|your) {_LIST})|(?:stop|block|mute
            |disable|turn off) (?:(?:getting|receiving) (?:these|{_MAIL}){_END}|being {CONTACT}
            |(?:getting |receiving )?{_YOUR_MAIL}|(?:you|these|this){_END}|participating)
        |(?:make|get) (?:you|this|these|{_YOUR_MAIL}) (?:to )?stop{_END}
        |turn (?:you|these|this|{_YOUR_MAIL}) off)|(?:want|like|need) (?:this|these|{_YOUR_MAIL}
        |the {_MAIL}) to (?:stop|end){_END}|(?<!would i )(?:want|like|need|ask|asking|asked|tell
        |telling|told|beg|begging) you (?:\w+ ){{0,2}}to (?:stop|quit)(?: that| it| this)?{_END}
    |(?:{_YOUR_MAIL}|^this|^these|^the {_MAIL}) (?:really )?(?:(?:needs?|ha(?:s|ve)(?: got)?) to
        |must|should) (?:stop|end)|{_YOUR_MAIL} (?:are|is) (?:not welcome
        |unwelcome|unwanted|harassment|spam)|(?:im|i am|consider me|mark me as
        |(?:consider this|this is) (?:my|me)) (?:officially |formally )?(?:opt(?:ing|ed)? out
        |unsubscrib\w+|dont contact)(?: (?:from|of) {_WHAT}|{_END})
    |(?:withdraw|revoke|withdrawing|revoking) (?:my )?consent|i dont consent{_END}
    |(?:dont have|have no|dont give you) (?:my )?(?:permission|consent) to {CONTACT} me
    |(?:wont|will not|not going to|not|no longer) (?:be )?(?:answer|respond|reply|participat)\w*
    (?: to| in)? (?:anymore{_END}|anymore (?:of )?(?:{_MAIL}|these)|(?:any )?{_YOUR_MAIL})
    |(?:ill|will|im|gonna|going to|^)(?: )?(?:block|report|mut)(?:e|ing)? (?:you|this bot){_END}
    |report(?:ing)? (?:you|this) (?:as|for) spam|(?:this be|make this|make that|this is
        |thats) (?:the|your) last[ ](?:time (?:you {CONTACT}|i hear from you)|(?:message|question
            |one)(?: you| i get| from you| to me|$))|(?:ask|find|try|pick) (?:someone|somebody
        |other people|others)(?: else)?(?: to ask)?(?: instead)?[ ](?:from now on|in (?:the )?future
        |going forward)|(?:if you )?{CONTACT} me (?:again|one more time) (?:and i|i will|ill)
    |why (?:are you still|do you keep|wont you stop) {CONTACT} me
    |no need to {CONTACT} me {_FOR_GOOD}|(?:rather|prefer|appreciate|wish|like|love|great|nice|best
        |grateful|happier)(?: it)?(?: if| that)?[ ](?:you|this bot|youd) (?:would |could |just )*
    (?:left me (?:alone|out|off)|(?:removed|took) me|(?:didnt|did not|not|wouldnt|dont|never
            |stopped|no longer) {CONTACT}(?: me| these|{_END})|stop(?:ped)?{_END})|(?:find|get
        |pick) (?:another|a different|some other) (?:guinea pig|victim|target)|(?:spam|bother
        |pester) me again and|(?:rather|prefer|like) (?:to )?be left (?:alone|out|off|in peace))""")
"""Wishes and complaints. They name the contact itself, so nobody need be addressed."""

THE_ASKING = pattern(rf"""\b(?:{_YOUR_MAIL}|your {_LIST}|(?:being|be|getting|get) (?:\w+ly )?
    (?:{CONTACT}(?<=ed)(?! for my| to | here| in | by it)|sent (?:these|{_MAIL}))
    |{CONTACT} me\b(?! back| an? | the | one | your )|this is spam|(?:get|getting|send|sending
        |receive|receiving|answer|answering|want|like|need|without|find|on|of|from|with|for|into
        |in) these(?:{_END}| (?:from|to|things|intrusive|annoying)\b)|these (?:off )?for (?:me|my)\b
    |(?:get|getting|be) in touch|(?:all|any|no|of) (?:more |future |further ){_MAIL}(?! on| from)
    |(?:one more|another) (?:message|ping|dm)|(?:from|of|block|mute) you{_END}
    |youre blocked|(?:contact|mailing|ask|question|survey) (?:list|pool|rotation)
    |the (?:surveys|polls|pings|bot)\b|my (?:dms|inbox){_END}|pause these|(?:send
        |sending) (?:(?:any)?more|any others?|another|further){_END}|reach(?:ing)? out{_END})""")
"""Names the bot's messages. With `AN_END` in one short message it is a request, however put."""

AN_END = pattern(rf"""\b(?:(?<!non )(?<!bus )(?:stop|quit)(?! by| at| and| to| when| the)
    |cease|to end|an end to|no more(?! than)|no longer|(?:had|thats|is|been) enough
    |enough (?:of|with|already)|had it{_END}|(?:rather|prefer|like|please|wish|better|best)(?: to
        | you| i| if you)? (?:not|didnt|no|wasnt|werent)(?! say| guess| sure)|(?<!you )(?:dont
        |never) (?:want|wish|need|like|appreciate)(?! to (?:guess|mislead|say|give|know|be rude))
    |not (?:interested|for me|a fan)|(?:not|arent) welcome|indefinitely
    |(?:do|good|fine|better off|live) without|nothing to do with|(?:sick|tired|rid) of|fed up
    |im (?:done|over|finished|leaving)|hate|cant (?:stand|take)|(?:remove|drop|exclude|omit|spare
        |skip|mute|unlist) me|removal|(?:leave|take|count|keep) me (?:off|out)|opt(?:ing)? out
    |unsubscribe|unsubscribing|(?:turn|switch|shut)(?: \w+){{0,2}} off|disable|decline|unwanted
    |unwelcome|no thanks?|(?:pass|passing) on (?:all|future|any|these)|bow(?:ing)? out|to yourself
    |elsewhere|dont send|some\w+ else(?: \w+){{0,2}} {_FOR_GOOD}|no need to (?:send|keep)
    |(?:and|or) (?:ill|i will|youre) (?:block|report)\w*|(?:dont|never)(?: (?!know|mind|think
            |remember|fly|go|work|live|use)\w+){{1,6}} {_FOR_GOOD}|last time you)\b""")

NOT_A_COMPLAINT = pattern(rf"""\b(?:{NEGATION}(?<!\bno)(?: \w+){{0,4}} (?:stop|quit|mind|tired
        |sick|remove|opt|unsubscribe|me off|me out|hesitate|hate|problem|forget|sorry|afraid|shy)
    |no (?:need|reason) to (?:stop|remove|apologi[sz]e|thank|worry|ask)|keep (?:\w+ ){{0,3}}coming
    |(?<!you )(?<!i )keep (?:asking|sending|me (?:on|in))|feel free|anytime|any time|whenever
    |tomorrow|later|(?<!dont )(?<!not )(?<!id )(?:love|enjoy|i like) (?:these|your|getting|being
        |answering)|happy to (?:answer|be|get|keep)|if (?:i|you) (?:ever )?(?:want|need|have)
    |why would|(?<!if )you (?:can|should|could) (?!please|stop (?:ask|send|messag))|me (?:why|how
        |if|when|what|to do|to go|for (?:my|id))|he|she|they|theyd|him|her|his|their|kept|wouldnt
    |wont (?:stop|quit|leave)|told|said|tsa|security|agents?|officers?|(?:airlines?|companies
        |recruiters?|people|app|phone|boss|wife|husband|kids|coworkers?|manager)|(?:stop|keep
        |prevent) (?:\w+ ){{1,3}}from|(?<!you )(?:would|should|to|will) stop \w+ing me|keeps)\b""")
"""The asking is welcome, or someone else does it: `THE_ASKING` and `AN_END` do not add up."""

_OWN_TOPIC = rf"""(?:{CONTACT}(?<!ask)(?<!question)(?<!message)|{_MAIL}|these|lists?|my name
    |participat\w+|hear(?:ing)? from|(?:come|get) back to me|ask(?= me \w| again| anymore| in ))"""
_SMALL_TALK = """
    (?:i|im|id|ill|ive|me|my|you|your|youd|this|that|thats|it|its|them|those|a|an|the|any|all|of|to
    |for|from|with|by|in|on|up|at|about|as|or|if|be|being|is|are|am|do|have|has|having|would|could
    |can|will|should|want|wish|like|need|rather|prefer|soon|appreciate|get|getting|receive|receiving
    |answer|answering|reply|sent|keep|take|leave|put|make|let|save|give|going|possible|interested
    |keen|happy|happier|glad|longer|more|else|other|someone|somebody|anything|things?|stuff|kinds?
    |sorts?|account|bots?|automated|next time|future|further|such|very|much|quite|truly|definitely
    |absolutely|want to|part|involved|way|there|one|ones|ask|question|message)"""
_REFUSAL = """(?:dont|not|never|no more|no longer|wont|stop|stopped|quit|cease|off|(?<=me )out
    |remove|removed|enough|without|done|over|permanently|refrain|avoid|exclude|excluded|end|cancel
    |drop|delete|less of)"""
_WILLS = (
    "(?:want|wish|like|need|rather|prefer|id|would|please|interested|keen|up for|done|wont|ever)"
)
ONLY_ABOUT_ASKING = pattern(rf"""(?=.*\b{_REFUSAL}\b.*\b{_OWN_TOPIC}\b|.*\b(?:my name
        |these)\b.*\b(?:off|ever|permanently)\b|save your)(?!.*\b(?:not now|this time|dont have
        |mention it|to all|if not|sorry for|bother$|talk\w*|last one|(?:ill|have) (?:done|stop))\b)
    (?:(?=.*\b{_WILLS}\b)|(?!.*\b(?:i|im|ive|its|is|are|thats)\b))
    (?:(?>(?:{_OWN_TOPIC}|{_REFUSAL}|{_FOR_GOOD}|{_SMALL_TALK}|{FILLER})\b) ?)++""")
"""A whole sentence that refuses, and holds no word about anything but the asking."""

TO_THE_BOT = pattern(rf"""(?:^|\b(?:please|but|and|so|now|also|\d\w*|min\w*|hours?|idk|idea|know
    |you(?: (?:can|could|should|must|will|would|to|need to|have to|mind|better|guys|people|gotta))?
    |you (?:\w+ ){{1,2}}to|youd|(?:this|the) bot(?: to)?|i said|time to|possible to|request to
    |(?:like|want|need|prefer|wish|rather) to) )(?:{FILLER} ){{0,5}}$""")
ABOUT_OTHERS = pattern(rf"""\b(?:{NEGATION}(?<!\bno)|to|will|would|can|could|should
    |might|must|i|we|they|theyd|hed|shed|he|she|it|people|them|are|is|\w{{3,}}s
    |(?:the|my|a|that|this|their)(?: \w+){{1,2}})(?: just| really| finally)? $""")
NOT_MEANT = pattern(rf"""
    \b(?:(?:(?!(?:cant|wont|couldnt|(?<=why )dont) you){NEGATION}(?<!\bno)|no need|no reason|unless
        |whether)(?: (?:you|to|want|need|have|ever|asking|telling|saying|mean|going|think|i|should
            |dare))*|(?:he|she|they|it|who|that|which|someone|people|agents?|guy|staff|officer
        |boss|wife|husband|kids?)(?: (?!you\b|bot\b|me\b|is\b)\w+){{0,4}}(?<!possible) (?:to|would
        |will|just|finally)|(?:told|tell|telling|asked|begged|yelled|shouted|said|says|saying
        |was like)(?<!i said)(?: (?!you\b|bot\b)\w+){{0,3}}?(?: to)?)(?: just| please)? $""")
NOT_THE_SPEAKER = pattern(r"""\b(?:he|she|they|people|who|nobody|users|customers|my \w+
    |if(?: i| you)?(?: ever)?|(?:not|never|dont)(?: that| saying| like| think| get)?(?: i| im)?)
    (?: (?:really|just|would|might|will|is|are|was))? $""")
"""These four are tried on the words before a match."""

START = pattern(rf"""(?:{FILLER} |ive? changed my mind |i changed my mind ){{0,4}}(?:
    (?:(?:you (?:can|may)|feel free to|its (?:ok|okay|fine) to|(?:can|could) you) )?
        (?:start|resume) {CONTACT} me(?: {_MAIL})?
    |(?:you (?:can|may)|feel free to|its (?:ok|okay|fine) to) {CONTACT} me(?: {_MAIL})? again
    |(?:(?:id|i would) like to |i want to )?(?:opt(?: me)?(?: back)? in|re ?subscribe(?: me)?)
    |(?:im|i am) (?:opting back in|(?:happy|ready|ok|fine) to be {CONTACT} again)
    |(?:put|add) me back (?:on|to|in) {_LIST}|(?:count|sign) me back (?:in|up)|unstop
    )(?: {FILLER}| again| anytime){{0,4}}""")
"""A whole clause that opts back in."""
