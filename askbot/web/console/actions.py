"""What each button does. Its value is `ACTION` or `ACTION:TARGET`, under the name `do`."""

from typing import NamedTuple

from askbot.config.plugins import kind_named
from askbot.contracts.desk import Request, spec_name
from askbot.contracts.errors import InputError, NotAllowed
from askbot.contracts.records import Who
from askbot.contracts.time import MINUTE, given_span, say_span
from askbot.desk.deciding import Decision, Verdict
from askbot.desk.service import DeskService

from .forms import Form
from .pages import selection

SHORTEST_WAIT = MINUTE


class Done(NamedTuple):
    message: str
    go_to: str | None = None  # by default, back to the same page


async def act(desk: DeskService, address: Form, form: Form) -> Done:
    action, _, target = form["do"].partition(":")
    reply = form.number("reply") or 0
    match action:
        case "pause" | "resume":
            return Done(await _switch(desk, target, on=action == "resume"))
        case "approve" | "edit" | "reject" | "sent":
            return await _decide(desk, action, [target] if target else form.all("item"), form)
        case "open":
            await desk.open_inquiry(address["campaign"], address["subject"])
            return Done(f"Opened an inquiry on {address['subject'] or address['campaign']}.")
        case "send":
            return await _send(desk, address, form)
        case "correct":
            return Done(await desk.correct(reply, form["value"].strip()))
        case "undo":
            return Done(await desk.undo_correction(reply))
        case "exclude" | "include":
            return Done(await desk.exclude(reply, action == "exclude"))
        case "attach":
            if (inquiry := form.number("to")) is None:
                raise InputError("nothing was done: choose the inquiry that it answers")
            return Done(await desk.attach(reply, inquiry, form["seen"]))
        case "detach":
            return Done(await desk.detach(reply))
        case "dismiss" | "restore":
            return Done(await desk.dismiss(reply, action == "dismiss"))
        case "stop":
            return Done(await desk.treat_as_stop(reply))
        case "respond":
            return await _respond(desk, address.number("inquiry") or 0, reply, form["response"])
        case "cancel":
            if not await desk.cancel(address.number("inquiry") or 0):
                raise NotAllowed("Nothing was done: this inquiry had closed already.")
            return Done("Cancelled the inquiry. Nobody else will be asked.")
        case "request":
            return Done("", f"/inquiries/{await desk.request(_request(desk, form))}")
    raise InputError("that button does nothing; reload the page")


async def _switch(desk: DeskService, name: str, on: bool) -> str:
    changed = await (desk.resume(name) if on else desk.pause(name))
    if not name:
        if not changed:
            return f"Nothing changed: sending was {'on' if on else 'stopped'} already."
        return "Resumed sending." if on else "Stopped. Nothing is sent until you resume."
    if not changed:
        return f"Nothing changed: {name} was {'not paused' if on else 'paused already'}."
    still_stopped = " All sending is still stopped." * (on and (await desk.alerts()).stopped)
    return f"{'Resumed' if on else 'Paused'} {name}.{still_stopped}"


async def _decide(desk: DeskService, verdict: Verdict, items: list[str], form: Form) -> Done:
    """A form with no digest names no content, so the empty one is sent, and matches nothing."""
    items = list(form.edits() if verdict == "edit" else dict.fromkeys(items))
    if not items:
        raise InputError("nothing was changed" if verdict == "edit" else "nothing was selected")
    outcomes = await desk.decide(
        [Decision(verdict, item, form.edited(item), form[f"seen-{item}"]) for item in items]
    )
    said = " ".join(outcome.said for outcome in sorted(outcomes, key=lambda one: one.done))
    if not all(outcome.done for outcome in outcomes):
        raise NotAllowed(said)
    return Done(said)


async def _send(desk: DeskService, address: Form, form: Form) -> Done:
    portrait = await desk.portrait(selection(address))
    question = form.edited("question")
    if portrait is None:
        raise NotAllowed("Nothing was sent: that post has been deleted, or no longer matches.")
    person, post = portrait.candidate.person, portrait.candidate.post
    ready = await desk.composer(portrait.candidate)
    if ready is None or ready.inquiry.id != form.number("inquiry"):
        raise NotAllowed(f"Nothing was sent to {person.label}: that inquiry has closed.")
    if ready.obstacle:
        raise NotAllowed(f"{person.label} can't be asked right now: {ready.obstacle}.")
    if form["seen"] != ready.seen:
        raise NotAllowed(
            f"The ask to {person.label} has changed since you read it, so nothing was sent. "
            "Please read it again."
        )
    if ready.earlier and ready.earlier.state == "proposed":  # keeps the strategy's reason
        await desk.approve(ready.earlier.id, question, ready.seen)
    else:
        await desk.ask(ready.inquiry.id, Who(portrait.account, person.id), post.id, question)
    if ready.as_draft:
        return Done(f"The question for {person.label} is a draft, in the review queue.")
    return Done(f"The question is on its way to {person.label}.")


async def _respond(desk: DeskService, inquiry: int, reply: int, text: str) -> Done:
    names = {back.id: back.name for back in (await desk.inquiry(inquiry)).questions_back}
    if reply not in names:
        raise NotAllowed("Nothing was sent: that question has had a response, or has lapsed.")
    await desk.respond(inquiry, text, reply)
    return Done(f"Your response is on its way to {names[reply]}.")


def _request(desk: DeskService, form: Form) -> Request:
    defaults = desk.settings.requests
    within = given_span(form["within"], "within") if form["within"].strip() else None
    if within is not None and within < SHORTEST_WAIT:
        raise InputError(
            f"nobody can reply within {say_span(within)}; allow {say_span(SHORTEST_WAIT)} or more"
        )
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
