"""Writes reference.md from the signatures, the docstrings and the command's options."""

import ast
import dataclasses
import inspect
import re
import textwrap
from itertools import pairwise
from pathlib import Path

import typer

import netsonde as ns
from netsonde.cli import app

PAGE = Path(__file__).with_name("reference.md")
# Other parts of the package use these, and programs should not.
INTERNAL = ("Backbone.subgraph", "Backbone.cut", "Crawl.select", "Crawl.pair_plan")
INTERNAL += ("Graph.summed", "Graph.name_edge", "Crawl.view", "Crawl.design", "Crawl.objection")
INTERNAL += (
    "Crawl.pair_sampler",
    "Crawl.profiled_steps",
    "Crawl.source_name",
    "Crawl.steps_by_call",
)


def signature(name, function):
    """Without the types, which an editor shows."""
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return f"{name}{found.replace(parameters=bare, return_annotation=found.empty)}"


def summary(thing):
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


def function_text(name, function):
    text, _, arguments = inspect.getdoc(function).partition("\n\nArgs:\n")
    items = re.findall(r"^(\w[\w, ]*): (.*(?:\n .*)*)", textwrap.dedent(arguments), re.M)
    listed = "\n".join(f"- `{names}`: {' '.join(meaning.split())}" for names, meaning in items)
    return [f"### `{name}`", f"`{signature(f'ns.{name}', function)}`", text, listed]


def attributes_of(kind):
    """Each public field or attribute, with the docstring that stands below it."""
    (tree,) = ast.parse(inspect.getsource(kind)).body
    bodies = [tree.body] + [n.body for n in tree.body if getattr(n, "name", "") == "__init__"]
    for statement, below in (pair for body in bodies for pair in pairwise([*body, None])):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            target = ast.unparse(getattr(statement, "target", None) or statement.targets[0])
            told = isinstance(below, ast.Expr) and isinstance(below.value, ast.Constant)
            names = re.findall(r"self\.(\w+)", target) or [target] * dataclasses.is_dataclass(kind)
            for name in names:
                yield name, " ".join(below.value.value.split()) if told else ""


def class_text(name, kind):
    members = dict(attributes_of(kind))
    for member, value in vars(kind).items():
        if inspect.isfunction(value):
            members[signature(member, value)] = summary(value)
        elif hasattr(value, "__get__") and not inspect.ismemberdescriptor(value):
            members[member] = summary(value)
    public = {
        member: text
        for member, text in members.items()
        if not (member[0] == "_" or f"{name}.{member.partition('(')[0]}" in INTERNAL)
    }
    plain = ", ".join(f"`{member}`" for member, text in public.items() if not text)
    lines = [f"- `{member}`: {text}" for member, text in public.items() if text]
    return [f"### `{name}`", inspect.getdoc(kind), "\n".join([f"- {plain}"] * bool(plain) + lines)]


def command_text(name, command):
    options = [p for p in command.params if p.param_type_name == "option"]
    arguments = [p.metavar or p.name.upper() for p in command.params if p not in options]
    names = ", ".join(f"`{option.opts[0]}`" for option in options)
    return [f"### `netsonde {' '.join([name, *arguments])}`", summary_of(command), names]


def summary_of(command):
    return " ".join(command.help.split("\n\n")[0].split())


def reference():
    public = {name: getattr(ns, name) for name in dir(ns)}
    parts = ["# Reference", "`python docs/write_reference.py` writes this page.", "## Commands"]
    parts.append("`netsonde COMMAND --help` explains each option.")
    for name, command in typer.main.get_command(app).commands.items():
        parts += command_text(name, command)
    for title, is_class, text in ("Functions", False, function_text), ("Classes", True, class_text):
        parts.append(f"## {title}")
        for name, thing in public.items():
            parts += text(name, thing) if inspect.isclass(thing) == is_class else []
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
