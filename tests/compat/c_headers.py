"""The declarations of the public C and C++ headers, and what the shared library exports.

The headers are read as text, so that no compiler's or platform's spelling of a type gets in.
"""

import re
import subprocess
from dataclasses import dataclass

TOKEN = re.compile(r'"[^"]*"|[{}();]|[^"{}();]+')
SCOPE = re.compile(r'(?:typedef )?(namespace|struct|class|enum class|enum|extern) (\w+|"C")(.*)')
ACCESS = re.compile(r"\b(public|protected|private): ")


@dataclass
class Statement:
    text: str
    body: list["Statement"] | None = None  # of a namespace, a class or an enumeration


def tidied(text):
    text = " ".join(text.replace("REGARD_API", "").split())
    return text.replace("( ", "(").replace(" )", ")")


def skip_block(tokens):
    """Gives the text up to the brace that closes an open one."""
    text, depth = "{", 1
    while depth:
        text += (token := next(tokens))
        depth += {"{": 1, "}": -1}.get(token, 0)
    return text


def statements(tokens):
    """Reads to the end of a scope. Functions lose their bodies."""
    found, text, open_brackets = [], "", 0
    for token in tokens:
        open_brackets += {"(": 1, ")": -1}.get(token, 0)
        if token == "}":
            break
        if token == "{" and SCOPE.fullmatch(ACCESS.sub("", tidied(text))):
            found.append(Statement(tidied(text), statements(tokens)))
        elif token == "{" and (open_brackets or ")" not in text):
            text += skip_block(tokens)  # a default value
            continue
        elif token in "{;":
            found.append(Statement(tidied(text)))
            if token == "{":
                skip_block(tokens)
        else:
            text += token
            continue
        text = ""
    return [each for each in [*found, Statement(tidied(text))] if each.text]


def enumerators(name, body):
    value = -1
    for item in filter(None, map(str.strip, body[0].text.split(","))):
        label, _, given = item.partition(" = ")
        value = int(given, 0) if given else value + 1
        yield f"{name}: {label} = {value}"


def is_field(text):
    starts_otherwise = re.match(r"(using|typedef|friend|static|struct|class|enum)\b", text)
    return not starts_otherwise and ("(" not in text or "(*" in text)


def declarations(body, scope, is_class=False, access="public"):
    fields, virtuals = [], []
    for statement in body:
        access = (ACCESS.findall(statement.text) or [access])[-1]
        text = ACCESS.sub("", statement.text)
        if statement.body is not None:
            if access != "private":
                yield from nested_declarations(text, statement.body, scope)
            continue
        if is_class and is_field(text):
            fields.append(text.partition(" = ")[0])
        if text.startswith("virtual "):
            virtuals.append(re.search(r"(\S+?)\(", text)[1])
        # A lone word is what follows the body in `typedef enum NAME {...} NAME`.
        if access != "private" and " " in text:
            yield f"{scope}: {text}" if scope else text
    # One line each, since even a new last member breaks programs that were compiled before.
    if fields:
        yield f"{scope} is laid out as: {'; '.join(fields)}"
    if virtuals:
        yield f"{scope} has the virtual functions: {', '.join(virtuals)}"


def nested_declarations(head, body, scope):
    kind, name, bases = SCOPE.fullmatch(head).groups()
    name = scope if kind == "extern" else f"{scope}::{name}".removeprefix("::")
    if kind not in ("namespace", "extern"):
        yield f"{kind} {name}{bases}"
    if kind.startswith("enum"):
        yield from enumerators(name, body)
    else:
        access = "private" if kind == "class" else "public"
        yield from declarations(body, name, kind in ("struct", "class"), access)


def declared_in(header):
    text = re.sub(r"//.*|/\*[\s\S]*?\*/", "", header.read_text("utf-8"))
    yield f"header regard/{header.name}"
    yield from (f"macro {name}" for name in re.findall(r"^#define (\w+)", text, re.MULTILINE))
    code = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
    yield from declarations(statements(iter(TOKEN.findall(code))), "")


def exported_by(library):
    """Functions, by name alone. Weak symbols are left out: they come and go with the optimiser."""
    listing = subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True)
    return [f"exports {name}" for name in re.findall(r"^\w+ T ([^([\n]+)", listing, re.MULTILINE)]
