"""Flags, made from the same dataclass fields that config files and keywords fill."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from eddict import methods
from eddict.errors import UsageError, unknown
from eddict.settings import Json, Setting, describe
from eddict.store.migrations import RENAMED

USUAL = {  # the settings that most users need
    *("env", "obs", "env_kwargs", "position", "method", "preset"),
    *("explore", "code_dim", "seed", "frames", "minutes", "cluster"),
}
_METAVARS: dict[object, str] = {int: "N", float: "X", str: "NAME", Json: "JSON"}


def parse(parser: argparse.ArgumentParser, argv: Sequence[str], flags: list[str]) -> dict[str, Any]:
    """Like `parse_args`, but `--a_b` is `--a-b`, and an unknown flag gets a suggestion."""
    words: list[str] = []
    for word in argv:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            flag = "--" + RENAMED.get(flag[2:], flag[2:])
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


def _add_setting(group: Any, setting: Setting, shown: bool = True) -> str:
    help = setting.help if shown and setting.help else argparse.SUPPRESS
    flag = "--" + setting.name.replace("_", "-")
    if setting.kind is bool:
        group.add_argument(flag, action=argparse.BooleanOptionalAction, help=help)
    else:
        metavar = "|".join(setting.choices) or _METAVARS[setting.kind]
        group.add_argument(flag, metavar=metavar, help=help)
    return flag


def add_run_settings(
    parser: argparse.ArgumentParser, argv: Sequence[str], with_config: bool = True
) -> list[str]:
    """Adds a flag for every setting, and returns the flags."""
    from eddict.learning.learners import LEARNERS
    from eddict.training.config import GROUPS
    from eddict.training.config_files import gather

    parser.epilog = "Defaults depend on the preset and the environment: see a run's config.toml."
    parser.add_argument("--help-all", action="help", help="show every setting, in groups")
    if with_config:
        parser.add_argument(
            "--config", metavar="FILE", help="settings in TOML; flags win over them"
        )
    sections = {str(group.__doc__).rstrip("."): describe(group) for group in GROUPS}
    # A user's own method brings flags of its own, so it must be found before they are parsed.
    early_parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--method", "--config", "--env", "--position", "--explore", "--cluster"):
        early_parser.add_argument(flag)
    early = vars(early_parser.parse_known_args(argv)[0])
    file = early.pop("config")
    chosen = gather(early, None if early["method"] else file).get("method")
    taken = {name for settings in sections.values() for name in settings}
    owners: dict[str, dict[str, Setting]] = {}
    kinds = map(methods.find, [*methods.METHODS, *filter(None, [chosen])])
    for name, kind in [*LEARNERS.items(), *kinds]:
        for key, setting in describe(kind).items():
            if key not in taken:
                owners.setdefault(key, {})[name] = setting
    for key, by_method in owners.items():
        sections.setdefault(f"For {', '.join(by_method)}", {})[key] = [*by_method.values()][-1]
    flags, shows_all = ["--config"] * with_config, "--help-all" in argv
    for title, settings in sections.items():
        group = parser.add_argument_group(title) if shows_all else parser
        flags += [_add_setting(group, s, shows_all or s.name in USUAL) for s in settings.values()]
    return flags


def add_playing_settings(parser: argparse.ArgumentParser) -> list[str]:
    """Adds what every command that plays a trained agent takes, and returns the flags."""
    from eddict.envs.spec import EnvSettings

    parser.add_argument("run", help="the folder of a run, or of an agent")
    parser.add_argument("--seed", type=int, metavar="N", help="default: the run's")
    parser.add_argument("--explore", metavar="NAME", help="default: the run's")
    parser.add_argument("--method", metavar="module:Class", help="if the run's is your own code")
    group = parser.add_argument_group("The environment, if not the run's or if it is your own code")
    flags = [_add_setting(group, setting) for setting in describe(EnvSettings).values()]
    return ["--seed", "--explore", "--method", *flags]
