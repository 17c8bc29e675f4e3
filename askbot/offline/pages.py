"""Reports as single HTML files that load nothing and run no script."""

from pathlib import Path

from jinja2 import PackageLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from askbot.contracts.errors import InputError


def write_page(template: str, path: Path, **values: object) -> None:
    """Fill a template of `templates/report`. Every value is escaped."""
    environment = SandboxedEnvironment(
        loader=PackageLoader("askbot.templates", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    page = environment.get_template(template).render(values)
    try:
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: cannot write the report: {error.strerror}") from error
