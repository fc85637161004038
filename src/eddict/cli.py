"""The command line. Each command imports what it needs, so that the quick ones stay quick."""

import argparse
import gc
import json
import re
import signal
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from eddict import methods
from eddict.errors import RunError, UsageError, unknown
from eddict.reporting.text import show
from eddict.runs.interrupts import leave
from eddict.settings import Json, Setting, describe

_METAVARS: dict[object, str] = {int: "N", float: "X", str: "NAME", Json: "JSON"}
_JSON_HELP = "print the results as JSON"


def _parse(
    parser: argparse.ArgumentParser, argv: Sequence[str], flags: list[str]
) -> dict[str, Any]:
    """Like `parse_args`, but `--a_b` is `--a-b`, and an unknown flag gets a suggestion."""
    words: list[str] = []
    for word in argv:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            words.append(flag.replace("_", "-") + equals + value)
        elif words and re.match(r"-\.?\d", word):  # argparse would take -1e-3 for a flag
            words[-1] += f"={word}"
        else:
            words.append(word)
    args, extra = parser.parse_known_args(words)
    if extra and extra[0].startswith("-"):
        raise unknown("setting", extra[0].partition("=")[0], flags, f"See `{parser.prog} --help`.")
    if extra:
        raise UsageError(f"unexpected argument {extra[0]!r}. See `{parser.prog} --help`.")
    return vars(args)


def _print_results(results: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(results))
        return
    for name, value in results.items():
        if value is not None:
            print(f"{name:26}{show(value)}")


def _add_setting(group: Any, setting: Setting) -> str:
    flag = "--" + setting.name.replace("_", "-")
    if setting.kind is bool:
        group.add_argument(flag, action=argparse.BooleanOptionalAction, help=setting.help)
    else:
        metavar = "|".join(setting.choices) or _METAVARS[setting.kind]
        group.add_argument(flag, metavar=metavar, help=setting.help)
    return flag


def _add_run_settings(
    parser: argparse.ArgumentParser, argv: Sequence[str], with_config: bool = True
) -> list[str]:
    """Adds a flag for every setting, and returns the flags."""
    from eddict.runs.config import GROUPS, gather

    parser.epilog = "Defaults depend on the preset and the environment: see a run's config.toml."
    if with_config:
        parser.add_argument(
            "--config", metavar="FILE", help="settings in TOML; flags win over them"
        )
    sections = {str(group.__doc__).rstrip("."): describe(group) for group in GROUPS}
    # A user's own method brings flags of its own, so it must be found before they are parsed.
    scout = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    scout.add_argument("--method")
    scout.add_argument("--config")
    early = scout.parse_known_args(argv)[0]
    chosen = gather({"method": early.method}, None if early.method else early.config).get("method")
    taken = {name for settings in sections.values() for name in settings}
    owners: dict[str, dict[str, Setting]] = {}
    for name, kind in map(methods.find, [*methods.METHODS, *filter(None, [chosen])]):
        for key, setting in describe(kind).items():
            if key not in taken:
                owners.setdefault(key, {})[name] = setting
    for key, by_method in owners.items():
        sections.setdefault(f"For {', '.join(by_method)}", {})[key] = [*by_method.values()][-1]
    flags = ["--config"] * with_config
    for title, settings in sections.items():
        group = parser.add_argument_group(title)
        flags += [_add_setting(group, setting) for setting in settings.values()]
    return flags


def _train(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Train an agent, evaluate it and write a report."""
    parser.add_argument("--out", metavar="FOLDER", help="default: a new folder under runs/")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    parser.add_argument("--json", action="store_true", help=_JSON_HELP)
    args = _parse(parser, argv, ["--out", "--quiet", "--json", *_add_run_settings(parser, argv)])

    from eddict.runs.train import run

    file, quiet, as_json = (args.pop(name) for name in ("config", "quiet", "json"))
    folder = run(args, file, quiet)
    _print_results({"run": str(folder.path), **folder.read_summary()}, as_json)


def _add_playing_settings(parser: argparse.ArgumentParser) -> list[str]:
    """Adds what every command that plays a trained agent takes, and returns the flags."""
    from eddict.envs.spec import EnvSettings

    parser.add_argument("run", help="the folder of a run, or of an agent")
    parser.add_argument("--seed", type=int, metavar="N", help="default: the run's")
    parser.add_argument("--explore", metavar="uniform|frontier", help="default: the run's")
    parser.add_argument("--method", metavar="module:Class", help="if the run's is your own code")
    group = parser.add_argument_group("The environment, if not the run's or if it is your own code")
    flags = [_add_setting(group, setting) for setting in describe(EnvSettings).values()]
    return ["--seed", "--explore", "--method", *flags]


def _eval(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Play whole episodes with a trained agent, and print its figures."""
    from eddict import load, machine

    parser.add_argument("--episodes", type=int, default=20, metavar="N", help="default: 20")
    parser.add_argument("--json", action="store_true", help=_JSON_HELP)
    args = _parse(parser, argv, ["--episodes", "--json", *_add_playing_settings(parser)])

    machine.cache_compilation()
    agent, as_json = load(args.pop("run"), args.pop("method")), args.pop("json")
    given = {name: value for name, value in args.items() if value is not None}
    _print_results(agent.evaluate(**given).figures(), as_json)


def _study(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Run methods, environments and seeds from one file, and write their report."""
    parser.add_argument("file", metavar="FILE.toml", help="the study; flags win over it")
    parser.add_argument("--out", metavar="FOLDER", help="default: the file's name under runs/")
    parser.add_argument("--scale", type=float, default=1.0, metavar="X", help="times each budget")
    parser.add_argument("--jobs", type=int, default=0, metavar="N", help="runs at once")
    parser.add_argument("--dry-run", action="store_true", help="only list the runs and their cost")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    own = ["--out", "--scale", "--jobs", "--dry-run", "--quiet"]
    args = _parse(parser, argv, [*own, *_add_run_settings(parser, argv, with_config=False)])

    from eddict.studies.forecast import listing
    from eddict.studies.study import Study

    dry_run, quiet = args.pop("dry_run"), args.pop("quiet")
    study = Study.open(args.pop("file"), args.pop("out"), args.pop("scale"), args.pop("jobs"), args)
    for line in listing(study) if dry_run else [study.carry_out(quiet)]:
        print(line, flush=True)


def _report(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Write a page of tables and figures for a run, several runs or a study."""
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run, a folder of runs or a study")
    parser.add_argument(
        "--out", metavar="FILE.html", help="default: report.html in RUN, or here if given several"
    )
    args = _parse(parser, argv, ["--out"])

    from eddict import report

    print(report(**args))


def _video(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Film a trained agent, beside its path and its goal in code space."""
    parser.add_argument("--out", metavar="FILE.gif|FILE.mp4", help="default: video.gif in the run")
    parser.add_argument("--steps", type=int, metavar="N", help="default: 400")
    args = _parse(parser, argv, ["--out", "--steps", *_add_playing_settings(parser)])

    from eddict import machine, video

    machine.cache_compilation()
    print(video(**{name: value for name, value in args.items() if value is not None}))


def _check(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Show how an environment will be read, and what training on it will cost."""
    from eddict.runs.check import check
    from eddict.runs.config import configure, gather

    parser.add_argument("ENV", nargs="?", help="the same as --env")
    args = _parse(parser, argv, _add_run_settings(parser, argv))
    file, args["env"] = args.pop("config"), args.pop("ENV") or args["env"]
    for name, finding in check(configure(gather(args, file))):
        print(f"{name:17}{finding}", flush=True)


def _list(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """List the methods, the presets and the environments."""
    _parse(parser, argv, ["--help"])

    from eddict.envs import atari, catalog, positions

    presets = {"fast": "our best settings (the default)", "paper": "the published settings"}
    tables = {"Methods": methods.METHODS, "Presets": presets, "Worlds": catalog.BUILT_IN}
    for title, table in tables.items():
        print(title, *(f"  {name:19}{about}" for name, about in table.items()), "", sep="\n")
    games = " ".join(game + "*" * (game in positions.POSITION_BYTES) for game in atari.games())
    print("Atari games (*: coverage is measured)")
    print(textwrap.fill(games, 80, initial_indent="  ", subsequent_indent="  "))


_COMMANDS: dict[str, Callable[[argparse.ArgumentParser, Sequence[str]], None]] = {
    "train": _train,
    "eval": _eval,
    "study": _study,
    "report": _report,
    "video": _video,
    "check": _check,
    "list": _list,
}


def main(argv: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if argv is None:  # the process is ours
        signal.signal(signal.SIGINT, leave)
        gc.set_threshold(100_000)  # importing and tracing JAX make many objects, and little garbage
    try:
        if name in ("-h", "--help"):
            print("usage: eddict COMMAND [--help]\n\nReward-free reinforcement learning.\n")
            print(*(f"  {key:8}{command.__doc__}" for key, command in _COMMANDS.items()), sep="\n")
            return 0
        if name not in _COMMANDS:
            raise unknown("command", name, _COMMANDS, "See `eddict --help`.")
        command = _COMMANDS[name]
        about = command.__doc__
        command(argparse.ArgumentParser(f"eddict {name}", None, about, allow_abbrev=False), rest)
    except (UsageError, RunError, OSError) as error:
        print(f"eddict: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    return 0
