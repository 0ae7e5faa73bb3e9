#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# PyYAML ships without type stubs.
# mypy: disable-error-code="import"
"""Write the tables of rxeplus/spec.h from the netlink spec: SPEC OUTPUT."""

import json
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator

import yaml

Node = dict[str, Any]

UNITS = ("bps", "ns", "bytes", "ppm", "ppt")
WIDTHS = {"u8": 1, "u16": 2, "u32": 4, "u64": 8}
LONGEST_PAYLOAD = 0xFFFF


def identifier(*words: str) -> str:
    return "_".join(words).replace("-", "_")


def literal(text: str) -> str:
    return json.dumps(" ".join(text.split()))


def array(element: str, name: str, items: Iterable[str]) -> str:
    listed = list(items)
    body = "".join(f"    {item},\n" for item in listed)
    kind = f"std::array<{element}, {len(listed)}>"
    return f"constexpr {kind} {name}{{{{\n{body}}}}};"


def pointers(name: str, owner: str, members: Iterable[str]) -> str:
    items = (f"&{identifier('attr', owner, 'x', m)}" for m in members)
    return array("const Attribute *", name, items)


def type_of(attribute: Node, definitions: dict[str, Node]) -> str:
    if "enum" in attribute:
        is_flags = definitions[attribute["enum"]]["type"] == "flags"
        return "flag_set" if is_flags else "enumeration"
    if attribute["type"] == "u8" and attribute["name"].startswith("prio-"):
        return "priorities"
    if attribute["type"] in WIDTHS:
        return "integer"
    if attribute.get("display-hint") in ("ipv4", "ipv6"):
        return "address"
    return str(attribute["type"])


def limits(attribute: Node) -> tuple[int, int]:
    checks = attribute.get("checks", {})
    if attribute["type"] in WIDTHS:
        widest = 256 ** WIDTHS[attribute["type"]] - 1
        return checks.get("min", 0), checks.get("max", widest)
    if "exact-len" in checks:
        return checks["exact-len"], checks["exact-len"]
    return checks.get("min-len", 0), checks.get("max-len", LONGEST_PAYLOAD)


def describe(attribute: Node, number: int, definitions: dict[str, Node]) -> str:
    name = attribute["name"]
    key, _, unit = name.rpartition("-")
    if unit not in UNITS:
        key, unit = name, "none"
    least, most = limits(attribute)
    fields = {
        "name": literal(identifier(name)),
        "key": literal(key),
        "doc": literal(attribute.get("doc", "")),
        "id": number,
        "type": f"Type::{type_of(attribute, definitions)}",
        "unit": f"Unit::{unit}",
        "width": WIDTHS.get(attribute["type"], 0),
        "min": f"{least}U",
        "max": f"{most}U",
        "multi": json.dumps(attribute.get("multi-attr", False)),
    }
    if "enum" in attribute:
        fields["entries"] = identifier("enum", attribute["enum"])
    if "nested-attributes" in attribute:
        fields["nested"] = identifier("set", attribute["nested-attributes"])
    return ", ".join(f".{field} = {value}" for field, value in fields.items())


def attribute_tables(spec: Node) -> Iterator[str]:
    definitions = {d["name"]: d for d in spec["definitions"] if "entries" in d}
    for name, definition in definitions.items():
        names = (e["name"] if isinstance(e, dict) else e for e in definition["entries"])
        yield array("std::string_view", identifier("enum", name), map(literal, names))
    for group in spec["attribute-sets"]:
        for number, attribute in enumerate(group["attributes"], start=1):
            name = identifier("attr", group["name"], "x", attribute["name"])
            fields = describe(attribute, number, definitions)
            yield f"constexpr Attribute {name}{{{fields}}};"
        members = (attribute["name"] for attribute in group["attributes"])
        yield pointers(identifier("set", group["name"]), group["name"], members)


def members_of(operation: Node, direction: str) -> Iterable[str]:
    lists = (
        operation.get(mode, {}).get(direction, {}).get("attributes", [])
        for mode in ("do", "dump")
    )
    return dict.fromkeys(name for names in lists for name in names)


def operation_tables(spec: Node) -> Iterator[str]:
    rows = []
    for number, operation in enumerate(spec["operations"]["list"], start=1):
        row = [literal(operation["name"]), str(number)]
        for direction in ("request", "reply"):
            row.append(identifier(direction, operation["name"]))
            members = members_of(operation, direction)
            yield pointers(row[-1], operation.get("attribute-set", ""), members)
        rows.append("{" + ", ".join(row) + "}")
    yield array("Operation", "all_operations", rows)


def main(source: str, output: str) -> None:
    spec = yaml.safe_load(Path(source).read_text(encoding="utf-8"))
    lines = [
        f"// Generated from {Path(source).name}.",
        '#include "rxeplus/spec.h"',
        "#include <array>",
        "namespace rxeplus::spec {",
        *attribute_tables(spec),
        *operation_tables(spec),
        f"const char *const family_name = {literal(spec['name'])};",
        f"const uint8_t family_version = {spec.get('version', 1)};",
        "const std::span<const Operation> operations = all_operations;",
        "}\n",
    ]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
