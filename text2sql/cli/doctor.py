"""`doctor`: what works on this machine, and what to do about the rest."""

from typing import Annotated

from typer import Exit, Option

from text2sql.cli.options import AsFormat, BaseUrl, ConfigFile, Db, Format, ModelName

STYLES = {"ok": "green", "warning": "yellow", "problem": "red"}


def doctor(
    db: Db = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    call: Annotated[bool, Option(help="Send a few short requests to each hosted model.")] = True,
    output: AsFormat = Format.text,
) -> None:
    """Check the installation, the configuration, the databases and the models."""
    from text2sql.cli.checkup import checkup
    from text2sql.cli.terminal import print_json, say

    checks = []
    for check in checkup(db, config, model, base_url, call):
        checks.append(check)
        if output is Format.text:
            say(f"{check.status:8}{check.subject}: {check.detail}", STYLES[check.status])
    is_well = all(check.status != "problem" for check in checks)
    if output is Format.json:
        print_json({"ok": is_well, "checks": [check._asdict() for check in checks]})
    raise Exit(0 if is_well else 1)
