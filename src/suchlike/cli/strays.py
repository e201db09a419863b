"""`--not a.jpg b.jpg`, as a shell's glob gives it: b.jpg comes to mean the opposite."""

import shlex
import sys
from collections.abc import Collection, Sequence

import click

from suchlike.cli.terminal import is_terminal, notice

_FLAGS = ("--not", "--remove")


class TakingExamples(click.Command):
    """Names the photos that stray after one of those flags."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(args)
        rest = super().parse_args(ctx, args)
        if not ctx.resilient_parsing and (runs := _strays(given, ctx.params.get("examples") or ())):
            self.meet_strays(ctx, given, runs)
        return rest

    def meet_strays(self, ctx: click.Context, given: list[str], runs: dict[int, range]) -> None:
        for at, run in runs.items():
            flag, strays = given[at].partition("=")[0], given[run.start : run.stop]
            taken = given[run.start - 1].removeprefix(f"{flag}=")
            count = "counts as an example" if len(strays) == 1 else "count as examples"
            notice(
                f"{flag} takes only {taken}, so {', '.join(strays)} {count} of what to find. "
                f"For several, repeat {flag}."
            )


class SavingExamples(TakingExamples):
    """Also refuses them, where a person is there to say what was meant. A script goes on."""

    def meet_strays(self, ctx: click.Context, given: list[str], runs: dict[int, range]) -> None:
        if not (is_terminal(sys.stderr) and (is_terminal(sys.stdin) or is_terminal(sys.stdout))):
            super().meet_strays(ctx, given, runs)
            return
        repeated = list(given)
        for at, run in reversed(runs.items()):
            flag, strays = given[at].partition("=")[0], given[run.start : run.stop]
            repeated[run.start : run.stop] = [word for stray in strays for word in (flag, stray)]
        places = {place for run in runs.values() for place in run}
        apart = [word for place, word in enumerate(given) if place not in places]
        after_name = apart.index(ctx.params["name"]) + 1
        apart[after_name:after_name] = [given[place] for place in sorted(places)]
        command = sys.argv[1 : -len(given)] if sys.argv[-len(given) :] == given else [self.name]
        for meaning, words in (
            (f"To give them all to {flag}, repeat it:", repeated),
            ("To save the others as examples of what to find, put them first:", apart),
        ):
            notice(meaning)
            notice(f"  {shlex.join(['suchlike', *map(str, command), *words])}")
        raise click.UsageError(f"{flag} takes one photo, and more follow it. Nothing was saved.")


def _strays(given: Sequence[str], examples: Collection[str]) -> dict[int, range]:
    """By the place of each flag, the places of the examples that directly follow its value."""
    runs, known = {}, set(examples)
    for at, word in enumerate(given):
        if word == "--":
            break
        if word.partition("=")[0] in _FLAGS:
            start = stop = at + (1 if "=" in word else 2)
            while stop < len(given) and given[stop] in known:
                stop += 1
            if stop > start:
                runs[at] = range(start, stop)
    return runs
