"""What each button does. Its value is `ACTION` or `ACTION:TARGET`, under the name `do`."""

from typing import NamedTuple

from askbot.config.plugins import kind_named
from askbot.contracts.desk import Request, spec_name
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Who
from askbot.contracts.time import given_span
from askbot.contracts.wording import count
from askbot.desk import review
from askbot.desk.service import DeskService

from .forms import Form
from .pages import selection


class Done(NamedTuple):
    message: str
    go_to: str | None = None  # by default, back to the same page


async def act(desk: DeskService, address: Form, form: Form) -> Done:
    action, _, target = form["do"].partition(":")
    match action:
        case "pause":
            await desk.pause(target)
            return Done(f"Paused {target}." if target else "")
        case "resume":
            await desk.resume(target)
            return Done(f"Resumed {target or 'sending'}.")
        case "approve" | "edit" | "reject" | "sent":
            return await _decide(desk, action, [target] if target else form.all("item"), form)
        case "open":
            await desk.open_inquiry(address["campaign"], address["subject"])
            return Done("Opened an inquiry.")
        case "send":
            return await _send(desk, address, form)
        case "correct":
            await desk.correct(form.number("reply") or 0, form["value"].strip())
            return Done("Corrected. The answer is worked out again.")
        case "exclude" | "include":
            await desk.exclude(form.number("reply") or 0, action == "exclude")
            return Done(f"{action.title()}d. The answer is worked out again.")
        case "cancel":
            await desk.cancel(address.number("inquiry") or 0)
            return Done("Cancelled. Nobody else will be asked.")
        case "request":
            return Done("", f"/inquiries/{await desk.request(_request(desk, form))}")
    raise InputError("that button does nothing; reload the page")


async def _decide(desk: DeskService, verdict: review.Verdict, items: list[str], form: Form) -> Done:
    """Edits to the page's other items are saved too, so that nothing typed is lost."""

    def decision(verdict: review.Verdict, item: str) -> review.Decision:
        return review.Decision(verdict, item, form.edited(item), form[f"seen-{item}"] or None)

    edits = [i for i in form.all("shown") if form.edited(i) is not None]
    decided = edits if verdict == "edit" else list(dict.fromkeys(items))
    saved = [decision("edit", item) for item in edits if item not in decided]
    refusals = await review.decide(desk, [*saved, *(decision(verdict, item) for item in decided)])
    if not decided:
        raise InputError("nothing was changed" if verdict == "edit" else "nothing was selected")
    done = len(set(decided) - set(refusals))
    message = f"{review.DONE[verdict]}: {count(done, 'item')}." if done else ""
    if refusals:
        why = " ".join(f"{item}: {reason.rstrip('.')}." for item, reason in refusals.items())
        raise NotAllowed(f"{message} {why}".strip())
    return Done(message)


async def _send(desk: DeskService, address: Form, form: Form) -> Done:
    portrait = await desk.portrait(selection(address))
    question = form.edited("question")
    if portrait is None:
        raise NotAllowed("That post has been deleted, or no longer matches.")
    person, post = portrait.candidate.person, portrait.candidate.post
    ready = await desk.composer(portrait.candidate)
    if ready is None or ready.inquiry.id != form.number("inquiry"):
        raise NotAllowed("That inquiry has closed, so nothing was sent.")
    if ready.obstacle:
        raise NotAllowed(f"{person.label} can't be asked right now: {ready.obstacle}.")
    if ready.earlier and ready.earlier.state == "proposed":  # keeps the strategy's reason
        await desk.approve(ready.earlier.id, question)
    else:
        await desk.ask(ready.inquiry.id, Who(portrait.account, person.id), post.id, question)
    if ready.as_draft:
        return Done(f"The question for {person.label} is a draft, in the review queue.")
    return Done(f"The question is on its way to {person.label}.")


def _request(desk: DeskService, form: Form) -> Request:
    defaults = desk.settings.requests
    within = given_span(form["within"], "within") if form["within"].strip() else None
    choices = [line.strip() for line in form["choices"].splitlines() if line.strip()]
    if not (form["key"] and form.all("accounts")):
        raise InputError("choose at least one account to ask on")

    def unless_default(name: str) -> str | None:
        """The configured plugin keeps the options that it has there."""
        return None if form[name] in ("", spec_name(getattr(defaults, name))) else form[name]

    return Request(
        key=form["key"][:64],
        question=form["question"],
        accounts=form.all("accounts"),
        answer=unless_default("answer"),
        choices=choices if kind_named(form["answer"]).needs_choices else (),
        want=form.number("want"),
        within=within,
        strategy=unless_default("strategy"),
        look_first="anyway" not in form,
    )
