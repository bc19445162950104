"""Help in which a command's many options stand under headings."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand


class CommandWithSections(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            usual_heading = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                sections[getattr(parameter, "rich_help_panel", None) or usual_heading].append(record)
        for heading in sorted(sections, key=lambda heading: (heading != "Arguments", heading != "Options")):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])
