# SPDX-License-Identifier: GPL-2.0
"""Field values, from the way babeltrace2 prints them."""

import re

STRING = rb'"(?:[^"\\]|\\.)*"'
TOKEN = re.compile(
    rb"(?:(\w+) = |\[\d+\] = )?"                        # a name or an index
    rb"(?:(-?\d\w*)|(" + STRING + rb")"                 # a number, a string
    rb"|\( (?:(" + STRING + rb")(?:, " + STRING + rb")*|<unknown>)"
    rb" : container = (-?\w+) \)"                       # an enumeration
    rb"|([][{}]))[, ]*", re.DOTALL)
ESCAPE = re.compile(rb"\\(x[0-9a-f]{2}|.)")
CONTROLS = dict(zip(b"0abefnrtv", b"\0\a\b\x1b\f\n\r\t\v"))


class Enum(int):
    """An integer with a `label`: a str, or None if the value has none."""

    label = None

    def __repr__(self):
        return f"{self.label}({int(self)})"

    __str__ = int.__repr__


def unescape(match):
    code = match[1]
    return bytes([int(code[1:], 16) if len(code) == 3
                  else CONTROLS.get(code[0], code[0])])


def string(quoted):
    return ESCAPE.sub(unescape, quoted[1:-1])


def integer(text):
    octal = text.startswith(b"0") and text.isdigit()
    return int(text, 8 if octal else 0)


def parse(text):
    """Parse "name = value, ..." to a dict of int, Enum, bytes, list, dict."""
    stack = [{}]
    position = 0
    while position < len(text):
        token = TOKEN.match(text, position)
        assert token, f"cannot parse {text[position:]!r} in {text!r}"
        position = token.end()
        name, number, quoted, label, container, bracket = token.groups()

        if number:
            value = integer(number)
        elif quoted:
            value = string(quoted)
        elif container:
            value = Enum(integer(container))
            value.label = label and string(label).decode()
        elif bracket in b"]}":
            stack.pop()
            continue
        else:
            value = [] if bracket == b"[" else {}

        if isinstance(stack[-1], list):
            stack[-1].append(value)
        else:
            # The chosen member of a variant has no name.
            stack[-1][name and name.decode()] = value
        if bracket:
            stack.append(value)
    return stack[0]
