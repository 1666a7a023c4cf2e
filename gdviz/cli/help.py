"""A command's help, with its flags in groups."""

import click

from gdviz.config.groups import GROUPS


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        rows = {each.name: row for each in options if (row := each.get_help_record(ctx))}
        grouped = {name for group in GROUPS for name in group.settings}
        sections = {"Options": [name for name in rows if name not in grouped]}
        sections |= {group.title: [name for name in group.settings if name in rows] for group in GROUPS}
        for title, names in sections.items():
            if names:
                with formatter.section(title):
                    formatter.write_dl([rows[name] for name in names])
