"""What a patch must turn the old tree into, worked out without the program.

A tree here is support.Tree, except that a package is a Zip, whose members are a tree again.
"""
from dataclasses import dataclass
from typing import Any, Callable, Sequence

from support import EMPTY_FOLDER, Link, make_zip, read_zip

Names = tuple[str, ...]


@dataclass(frozen=True)
class Zip:
    members: tuple[tuple[str, Any], ...]
    level: int = 6

    def pack(self) -> bytes:
        return make_zip(pack_tree(dict(self.members)), level=self.level)


@dataclass(frozen=True)
class Composed:
    """A package made from both sides. Its members and their order are fixed, its headers not."""
    members: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Rule:
    kind: str
    pattern: str
    matches: Callable[[Names], bool]
    exact: bool = False


class Conflict(Exception):
    """The decisions cannot all be honoured, so no patch may be written."""


def pack(content: Any) -> Any:
    return content.pack() if isinstance(content, Zip) else content


def pack_tree(tree: dict[str, Any]) -> dict[str, Any]:
    return {path: pack(content) for path, content in tree.items()}


def parents(path: str) -> list[str]:
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def folders(tree: dict[str, Any]) -> set[str]:
    empty = {path for path, content in tree.items() if content == EMPTY_FOLDER}
    return empty | {parent for path in tree for parent in parents(path)}


def leaves(tree: dict[str, Any]) -> dict[str, Any]:
    return {path: content for path, content in tree.items() if content != EMPTY_FOLDER}


class Model:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules

    def ships(self, path: str) -> bool:
        names = tuple(path.split("/"))
        for rule in reversed(self.rules):
            if rule.kind != "keep" and any(rule.matches(names[:depth + 1]) for depth in range(len(names))):
                return rule.kind != "exclude"
        return True

    def is_owned(self, path: str) -> bool:
        """A keep covers what is beneath it, down to where a later rule spells the exact path."""
        names, keep = tuple(path.split("/")), -1
        for depth in range(len(names)):
            matching = {place: rule for place, rule in enumerate(self.rules)
                        if rule.matches(names[:depth + 1])}
            keep = max([keep, *(place for place, rule in matching.items() if rule.kind == "keep")])
            if any(rule.exact and place > keep for place, rule in matching.items()):
                keep = -1
        return keep >= 0

    def owned(self, path: str, old: Any, new: Any) -> Any:
        """A player-owned package ships whole, so no change in it can be held."""
        if isinstance(new, Zip) and pack(old) != pack(new):
            spelled = Model([rule for rule in self.rules if rule.exact and self.is_inside(rule, path)])
            verdicts: set[bool] = set()
            spelled.package(path, old, new, verdicts)
            if False in verdicts:
                raise Conflict
        return new if old is None else old

    def is_inside(self, rule: Rule, package: str) -> bool:
        names = tuple(package.split("/"))
        last_keep = max(place for place, keep in enumerate(self.rules) if keep.kind == "keep"
                        and any(keep.matches(names[:depth + 1]) for depth in range(len(names))))
        return self.rules.index(rule) > last_keep and rule.pattern.count("/") > len(names)

    def target(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        owned = {path for path in {*old, *new} if self.is_owned(path)}
        old_leaves, new_leaves = leaves(old), leaves(new)
        target = {path: self.owned(path, old_leaves.pop(path, None), new_leaves.pop(path, None))
                  for path in owned & {*old_leaves, *new_leaves}}
        target.update(self.merge("", old_leaves, new_leaves, set()))
        kept = {path for path in folders(old) if old.get(path) == EMPTY_FOLDER
                and (path in folders(new) or path in owned or not self.ships(path))}
        added = {path for path in folders(new) if new.get(path) == EMPTY_FOLDER
                 and (path in owned or self.ships(path))}
        if (kept | added) & target.keys():
            raise Conflict
        full = {parent for path in {*target, *kept, *added} for parent in parents(path)}
        if full & target.keys():
            raise Conflict
        return {**target, **dict.fromkeys((kept | added) - full, EMPTY_FOLDER)}

    def merge(self, prefix: str, old: dict[str, Any], new: dict[str, Any],
              verdicts: set[bool]) -> dict[str, Any]:
        """In the new order, with held deletes last. `verdicts` gains whether each change ships."""
        merged = {path: self.leaf(prefix + path, old.get(path), new.get(path), verdicts)
                  for path in {**new, **old}}
        # A change of type is a delete and an add, so a held one leaves a held delete.
        held_deletes = [path for path in old if path not in new
                        or isinstance(merged[path], Link) != isinstance(new[path], Link)]
        order = [path for path in new if path not in held_deletes] + held_deletes
        return {path: merged[path] for path in order if merged[path] is not None}

    def leaf(self, path: str, old: Any, new: Any, verdicts: set[bool]) -> Any:
        if pack(old) == pack(new):
            return old
        if isinstance(new, Zip) and isinstance(old, Link):
            held = self.leaf(path, old, None, verdicts)
            added = self.leaf(path, None, new, verdicts)
            if held and added:
                raise Conflict
            return held or added
        if isinstance(new, Zip):
            return self.package(path, old, new, verdicts)
        verdicts.add(self.ships(path))
        return new if self.ships(path) else old

    def package(self, path: str, old: Any, new: Zip, verdicts: set[bool]) -> Any:
        own: set[bool] = set()
        old_members = dict(old.members) if isinstance(old, Zip) else {}
        members = self.merge(path + "/", old_members, dict(new.members), own)
        own = own or {self.ships(path)}
        verdicts |= own
        if len(own) == 1:
            return new if True in own else old
        if folders(members) & members.keys():
            raise Conflict
        return Composed(tuple(members.items()))


def describe(actual: Any, expected: Any) -> Any:
    """`actual` in the shape of `expected`, so that the two are equal if the content is right."""
    if isinstance(expected, Composed) and isinstance(actual, bytes):
        wanted = dict(expected.members)
        return Composed(tuple((name, describe(content, wanted.get(name)))
                              for name, content in read_zip(actual).items()))
    return expected if actual == pack(expected) else actual
