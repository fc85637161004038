"""The command line. Each command imports what it needs, so that the quick ones stay quick."""

import argparse
import atexit
import gc
import os
import signal
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout

from eddict import exploring, methods
from eddict.errors import RunError, UsageError, unknown
from eddict.flags import add_playing_settings, add_run_settings, parse
from eddict.reporting.text import show, show_row
from eddict.store.disk import to_json
from eddict.training.interrupts import leave

_JSON_HELP = "print the results as JSON"

Lines = Iterator[str]  # a command's results, which are all that standard output gets


def _results(results: Mapping[str, object], as_json: bool) -> Lines:
    if as_json:
        yield to_json(results)
        return
    for name, value in results.items():
        if value is not None and not isinstance(value, dict):
            yield show_row(name, show(value))


def _train(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """Train an agent, evaluate it and write a report."""
    parser.add_argument("--out", metavar="FOLDER", help="default: a new folder under runs/")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    parser.add_argument("--json", action="store_true", help=_JSON_HELP)
    args = parse(parser, argv, ["--out", "--quiet", "--json", *add_run_settings(parser, argv)])

    from eddict.reporting.run import Run
    from eddict.reporting.terminal import ending, verdict_of
    from eddict.training.train import run

    file, quiet, as_json = (args.pop(name) for name in ("config", "quiet", "json"))
    folder = run(args, file, quiet)
    finished = Run.read(str(folder.path), folder.path)
    if as_json:
        verdict = verdict_of(finished)._asdict()
        yield to_json({"run": finished.name, **folder.read_summary(), "verdict": verdict})
    else:
        yield from ending(finished)


def _eval(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """Play whole episodes with a trained agent, and print its figures."""
    from eddict import load
    from eddict.compilation_cache import cache_compilation

    parser.add_argument("--episodes", metavar="N", help="default: the run's")
    parser.add_argument("--json", action="store_true", help=_JSON_HELP)
    args = parse(parser, argv, ["--episodes", "--json", *add_playing_settings(parser)])

    cache_compilation()
    agent, as_json = load(args.pop("run"), args.pop("method")), args.pop("json")
    given = {name: value for name, value in args.items() if value is not None}
    result = agent.evaluate(**given)
    print(result.protocol, file=sys.stderr)
    yield from _results(result.figures(), as_json)


def _study(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """Run methods, environments and seeds from one file, and write their report."""
    parser.add_argument("file", metavar="FILE.toml", help="the study; flags win over it")
    parser.add_argument("--out", metavar="FOLDER", help="default: the file's name under runs/")
    parser.add_argument("--scale", type=float, default=1.0, metavar="X", help="times each budget")
    parser.add_argument("--jobs", type=int, default=0, metavar="N", help="runs at once")
    parser.add_argument("--dry-run", action="store_true", help="only list the runs and their cost")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    own = ["--out", "--scale", "--jobs", "--dry-run", "--quiet"]
    args = parse(parser, argv, [*own, *add_run_settings(parser, argv, with_config=False)])

    from eddict.studies.forecast import listing
    from eddict.studies.study import Study

    dry_run, quiet = args.pop("dry_run"), args.pop("quiet")
    study = Study.open(args.pop("file"), args.pop("out"), args.pop("scale"), args.pop("jobs"), args)
    yield from listing(study) if dry_run else [str(study.carry_out(quiet))]


def _report(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """Write a page of tables and figures for a run, several runs or a study."""
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run, a folder of runs or a study")
    parser.add_argument(
        "--out", metavar="FILE.html", help="default: report.html in RUN, or here if given several"
    )
    args = parse(parser, argv, ["--out"])

    from eddict import report

    yield str(report(**args))


def _video(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """Film a trained agent, beside its path and its goal in code space."""
    parser.add_argument("--out", metavar="FILE.gif|FILE.mp4", help="default: video.gif in the run")
    parser.add_argument("--steps", type=int, metavar="N", help="default: 400")
    parser.add_argument("--window", action="store_true", help="show it, and write no file")
    args = parse(parser, argv, ["--out", "--steps", "--window", *add_playing_settings(parser)])

    from eddict import video
    from eddict.compilation_cache import cache_compilation

    cache_compilation()
    if file := video(**{name: value for name, value in args.items() if value is not None}):
        yield str(file)


def _check(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """Show how an environment will be read, and what training on it will cost."""
    from eddict.training.check import check
    from eddict.training.config_files import gather
    from eddict.training.configure import configure

    parser.add_argument("ENV", nargs="?", help="the same as --env")
    args = parse(parser, argv, add_run_settings(parser, argv))
    file, args["env"] = args.pop("config"), args.pop("ENV") or args["env"]
    for name, finding in check(configure(gather(args, file))):
        yield f"{name:17}{finding}"


def _list(parser: argparse.ArgumentParser, argv: Sequence[str]) -> Lines:
    """List the methods, explorers, presets, environments and pretrained agents."""
    parse(parser, argv, ["--help"])

    from eddict.envs import catalog
    from eddict.envs.atari import game as atari
    from eddict.envs.atari import positions
    from eddict.store import pretrained

    presets = {"fast": "our best settings (the default)", "paper": "the published settings"}
    tables = {
        "Methods": methods.METHODS,
        "Explorers": exploring.EXPLORERS,
        "Presets": presets,
        "Worlds": catalog.BUILT_IN,
    }
    for title, table in tables.items():
        yield from (title, *(f"  {name:19}{about}" for name, about in table.items()), "")
    games = " ".join(game + "*" * (game in positions.POSITION_BYTES) for game in atari.games())
    lists = {
        "Atari games (*: coverage is measured)": games,
        "\nPretrained agents": " ".join(pretrained.names()),
    }
    for title, names in lists.items():
        yield from (title, textwrap.fill(names, 80, initial_indent="  ", subsequent_indent="  "))


_COMMANDS: dict[str, Callable[[argparse.ArgumentParser, Sequence[str]], Lines]] = {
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
        sys.stdout = os.fdopen(os.dup(1), "w", errors=sys.stdout.errors)
        os.dup2(2, 1)  # for what a library prints from C
        atexit.register(gc.freeze)  # or the way out would search every object for cycles
        gc.set_threshold(100_000)  # importing and tracing JAX make many objects, and little garbage
    try:
        if name in ("-h", "--help"):
            print("usage: eddict COMMAND [--help]\n\nReward-free reinforcement learning.\n")
            print(*(f"  {key:8}{command.__doc__}" for key, command in _COMMANDS.items()), sep="\n")
            return 0
        if name not in _COMMANDS:
            raise unknown("command", name, _COMMANDS, "See `eddict --help`.")
        command = _COMMANDS[name]
        parser = argparse.ArgumentParser(
            f"eddict {name}", None, command.__doc__, allow_abbrev=False
        )
        results = sys.stdout
        with redirect_stdout(results if {"-h", "--help", "--help-all"} & set(rest) else sys.stderr):
            for line in command(parser, rest):
                print(line, file=results, flush=True)
    except BrokenPipeError:  # whoever read the results has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UsageError, RunError, OSError) as error:
        print(f"eddict: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    return 0
