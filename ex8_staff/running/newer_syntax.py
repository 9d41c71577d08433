"""Rewrites the syntax of a newer Python for this one, and keeps every statement on its line."""

import ast
from collections.abc import Sequence
from typing import cast

import libcst as cst


def rewritten(source: str) -> str | None:
    """None if newer syntax is not what keeps the source from parsing. Some of it, such as t-strings, stays as it is."""
    try:
        module = cst.parse_module(source)
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return None
    rewriter = _Rewriter(module)
    text = module.visit(rewriter).code
    return text if rewriter.found_newer_syntax else None


class _Rewriter(cst.CSTTransformer):
    def __init__(self, module: cst.Module) -> None:
        self.found_newer_syntax = False
        self._text_of = module.code_for_node

    def visit_TemplatedString(self, node: cst.TemplatedString) -> None:
        self.found_newer_syntax = True

    def visit_TryStar(self, node: cst.TryStar) -> None:
        self.found_newer_syntax = True

    def visit_Index(self, node: cst.Index) -> None:
        if node.star:
            self.found_newer_syntax = True

    def leave_TypeParameters(self, original: cst.TypeParameters, updated: cst.TypeParameters) -> cst.RemovalSentinel:  # type: ignore[override]
        """`def f[T](x: T)` needs no T, since annotations are never evaluated."""
        self.found_newer_syntax = True
        return cst.RemoveFromParent()

    def leave_TypeAlias(self, original: cst.TypeAlias, updated: cst.TypeAlias) -> cst.BaseSmallStatement:
        self.found_newer_syntax = True
        placeholder = cst.parse_expression(f"(object{self._line_breaks(original)})")
        return cst.Assign([cst.AssignTarget(updated.name)], placeholder)

    def leave_ExceptHandler(self, original: cst.ExceptHandler, updated: cst.ExceptHandler) -> cst.ExceptHandler:
        """`except A, B:` gets its brackets."""
        if not isinstance(updated.type, cst.Tuple) or updated.type.lpar:
            return updated
        self.found_newer_syntax = True
        return updated.with_deep_changes(updated.type, lpar=[cst.LeftParen()], rpar=[cst.RightParen()])

    def leave_FormattedString(self, original: cst.FormattedString, updated: cst.FormattedString) -> cst.BaseExpression:
        """f"{d["m"]:.2f}" becomes (lambda _0: f"{_0:.2f}")(d["m"])."""
        bare = updated.with_changes(lpar=[], rpar=[])
        if _parses(self._text_of(bare)):
            return updated
        self.found_newer_syntax = True
        values: list[str] = []
        template = bare.start + self._template(bare.parts, values) + bare.end
        names = ", ".join(f"_{number}" for number in range(len(values)))
        opening = f"(lambda {names}: {template})({', '.join(values)}"
        lost_lines = self._line_breaks(bare)[opening.count("\n") :]
        call = cst.parse_expression(f"{opening}{lost_lines})")
        return call.with_changes(lpar=updated.lpar, rpar=updated.rpar)

    def visit_ConcatenatedString(self, node: cst.ConcatenatedString) -> bool:
        return False  # its pieces are visited below, since LibCST would refuse one that has become a call

    def leave_ConcatenatedString(
        self, original: cst.ConcatenatedString, updated: cst.ConcatenatedString
    ) -> cst.BaseExpression:
        """Strings side by side need a plus, once one of them has become a call."""
        left = cast(cst.BaseExpression, updated.left.visit(self))
        right = cast(cst.BaseExpression, updated.right.visit(self))
        if isinstance(left, cst.BaseString) and isinstance(right, cst.BaseString):
            return updated
        plus = cst.Add(whitespace_after=updated.whitespace_between)
        brackets = {"lpar": updated.lpar or [cst.LeftParen()], "rpar": updated.rpar or [cst.RightParen()]}
        return cst.BinaryOperation(left, plus, right).with_changes(**brackets)

    def _template(self, parts: Sequence[cst.BaseFormattedStringContent], values: list[str]) -> str:
        """The string's text with a numbered name for each expression, which is added to `values`."""
        text = ""
        for part in parts:
            if not isinstance(part, cst.FormattedStringExpression):
                text += self._text_of(part)
                continue
            text += f"{{_{len(values)}"
            values.append(f"({self._text_of(part.expression)})")
            if part.conversion:
                text += f"!{part.conversion}"
            if part.format_spec:
                text += f":{self._template(part.format_spec, values)}"
            text += "}"
        return text

    def _line_breaks(self, node: cst.CSTNode) -> str:
        return "\n" * self._text_of(node).count("\n")


def _parses(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True
