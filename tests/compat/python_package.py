"""The signatures of the Python package, read from its source, so that it need not be built."""

import ast
import re

# Users get every class from a function, and never call its constructor.
PLUMBING = {"__init__", "__reduce__", "__repr__"}


def is_public(name):
    return not name.startswith("_") or (name.endswith("__") and name not in PLUMBING)


def parameter(argument, default=None):
    annotation = f": {ast.unparse(argument.annotation)}" if argument.annotation else ""
    return argument.arg + annotation + (f" = {ast.unparse(default)}" if default else "")


def signatures(function, name):
    """A keyword with a default has a line of its own, since one more of them breaks nothing."""
    arguments = function.args
    for argument, default in list(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)):
        if default:
            yield f"{name} takes {parameter(argument, default)}"
            place = arguments.kwonlyargs.index(argument)
            del arguments.kwonlyargs[place], arguments.kw_defaults[place]
    marks = [f" @{ast.unparse(mark)}" for mark in function.decorator_list]
    spaced = re.sub(r"(?<=\S)=", " = ", ast.unparse(arguments))
    yield f"{name}({spaced}) -> {ast.unparse(function.returns)}{''.join(marks)}"


def members(definition, name):
    yield f"class {name}"
    yield from (f"{name} derives from {ast.unparse(base)}" for base in definition.bases)
    for member in definition.body:
        if isinstance(member, ast.FunctionDef) and is_public(member.name):
            yield from signatures(member, f"{name}.{member.name}")
        elif isinstance(member, ast.AnnAssign) and is_public(member.target.id):
            yield f"{name}.{member.target.id}: {ast.unparse(member.annotation)}"


def described(package):
    definitions, aliases = {}, {}
    for module in sorted(package.glob("*.py")):
        for node in ast.parse(module.read_text("utf-8")).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions[node.name] = node
            elif isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
                aliases[node.target.id] = ast.unparse(node.value)
    for node in ast.parse((package / "__init__.py").read_text("utf-8")).body:
        if isinstance(node, ast.AnnAssign):
            yield f"regard.{node.target.id}: {ast.unparse(node.annotation)}"
        elif isinstance(node, ast.Assign) and node.targets[0].id == "__all__":
            for name in ast.literal_eval(node.value):
                describe = members if isinstance(definitions[name], ast.ClassDef) else signatures
                yield from describe(definitions[name], f"regard.{name}")
    yield from (f"where {name} is {value}" for name, value in aliases.items())
