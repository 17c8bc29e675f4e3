"""Render templates into message parts, so that people's words never pass for the bot's own."""

from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Any

from jinja2 import (
    PackageLoader,
    StrictUndefined,
    Template,
    TemplateError,
    nodes,
    pass_context,
)
from jinja2.runtime import Context, Undefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from askbot.contracts.errors import InputError, suggest
from askbot.contracts.messages import Link, Mention, Part, Quote, Text
from askbot.contracts.time import say_span
from askbot.contracts.wording import count

_SLOT = "\0"  # stands for a value in the rendered text; the value itself never enters it

# All that an operator's template may use. With no loops, calls or arithmetic, it is always quick.
_SYNTAX = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.List, nodes.Tuple),
    *(nodes.If, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not),
    *(nodes.Filter, nodes.Keyword, nodes.Concat),
)
_FILTERS = ("capitalize", "default", "join", "lower", "title", "trim", "truncate", "upper")


@pass_context
def _set_aside(context: Context, value: object) -> str:
    if isinstance(value, Undefined):
        return str(value)
    parts: list[Part] = context["_parts"]
    new = value if isinstance(value, tuple) else (value,)
    for item in new:
        if isinstance(item, Text | Quote | Mention | Link):
            parts.append(item)
        elif isinstance(item, int | float) or str(item) in context["_trusted"]:
            parts.append(Text(str(item)))
        else:
            parts.append(Quote(str(item)))
    return _SLOT * len(new)


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=PackageLoader("askbot.templates", "messages"),
        undefined=StrictUndefined,
        finalize=_set_aside,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["span"] = lambda seconds: Text(say_span(seconds))
    environment.filters["counted"] = lambda *arguments: Text(count(*arguments))
    environment.filters["block"] = lambda text: Quote(text, block=True)
    return environment


@lru_cache(256)
def compile_question(source: str, variables: tuple[str, ...], where: str = "question") -> Template:
    """Check an operator's template, and name what is wrong with it."""
    try:
        tree = _environment().parse(source.replace(_SLOT, ""))
        for node in tree.find_all(nodes.Node):
            if not isinstance(node, _SYNTAX):
                raise InputError(f"{where}: a question may use only variables, filters and `if`")
            if isinstance(node, nodes.Name) and node.name not in variables:
                hint = suggest(node.name, variables)
                raise InputError(f"{where}: there is no variable '{node.name}'. {hint}")
            if isinstance(node, nodes.Filter) and node.name not in _FILTERS:
                hint = suggest(node.name, _FILTERS)
                raise InputError(f"{where}: there is no filter '{node.name}'. {hint}")
        if sum(node.name == "join" for node in tree.find_all(nodes.Filter)) > 1:
            raise InputError(f"{where}: a question may use `join` once")
        template = _environment().from_string(tree)
        render(template, dict.fromkeys(variables, "example"))
    except (TemplateError, RecursionError, TypeError, AssertionError) as error:
        raise InputError(f"{where}: not a valid template: {error}") from None
    return template


def render(
    template: str | Template, values: Mapping[str, Any], trusted: Collection[str] = ()
) -> tuple[Part, ...]:
    """A built-in template, by name, or an operator's. Any string not in `trusted` is quoted."""
    aside: list[Part] = []
    text = _environment().get_template(template).render(values, _parts=aside, _trusted=trusted)
    first, *rest = text.strip().split(_SLOT)
    parts: list[Part] = [Text(first)]
    for value, after in zip(aside, rest, strict=True):
        for part in (value, Text(after)):
            if isinstance(part, Text) and isinstance(last := parts[-1], Text):
                parts[-1] = Text(last.text + part.text)
            else:
                parts.append(part)
    return tuple(part for part in parts if not isinstance(part, Text | Quote) or part.text)
