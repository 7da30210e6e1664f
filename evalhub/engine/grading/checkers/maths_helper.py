"""The `math` grader's helper process: one JSON question a line in, one JSON outcome a line out.

math-verify's parser reads the LaTeX. Values are compared here, exactly, because math-verify rounds to six decimal
places, which makes all small numbers equal, and falls back on a part of an expression that it cannot parse.
"""

import faulthandler
import json
import re
import sys
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, NormalizationConfig, latex2sympy, normalize_latex
from math_verify import verify
from math_verify.grader import get_pct_val

DIGITS = 60
_NORMALISATION = NormalizationConfig(basic_latex=True, units=False, malformed_operators=True, nits=True, boxed="all")


def parse(latex: str) -> Any:
    """The expression in some LaTeX, or None unless all of it is one expression."""
    signs = [re.sub(r"\\pm(?![a-z])", sign, latex) for sign in "+-"] if latex.count("\\pm") == 1 else []
    if signs and not re.search(r"[,=]", latex):
        both = [parse(each.lstrip("+ ")) for each in signs]
        return None if None in both else sympy.FiniteSet(*both)
    try:
        text = normalize_latex(latex, _NORMALISATION)
        config = ConversionConfig(lowercase_symbols=True)
        return latex2sympy(text, normalization_config=None, is_real=None, conversion_config=config)
    except Exception:  # the parser raises plain exceptions
        return None


def same(target: Any, answer: Any) -> bool:
    target, answer = _shortened(target), _shortened(answer)
    if isinstance(target, sympy.Eq) and isinstance(answer, sympy.Eq):
        return _same_equation(target, answer)
    if isinstance(answer, sympy.Eq):  # "x = 2" and "a + b = 2" give 2, but a curve's equation does not give 0
        return (_is_name(answer.lhs) or answer.rhs != 0 or not answer.lhs.free_symbols) and same(target, answer.rhs)
    if isinstance(target, sympy.Eq):
        return _is_name(target.lhs) and same(target.rhs, answer)
    if isinstance(target, sympy.MatrixBase) and isinstance(answer, sympy.MatrixBase):
        return target.shape == answer.shape and all(map(same, target, answer))
    if isinstance(target, sympy.Interval) and isinstance(answer, sympy.Interval):
        ends = (target.left_open, target.right_open) == (answer.left_open, answer.right_open)
        return ends and same(target.start, answer.start) and same(target.end, answer.end)
    wanted, given = _items(target), _items(answer)
    if wanted is not None and given is not None:
        if isinstance(target, sympy.FiniteSet) and isinstance(answer, sympy.FiniteSet):
            return _covers(wanted, given, same) and _covers(given, wanted, lambda one, other: same(other, one))
        return len(wanted) == len(given) and all(map(same, wanted, given))
    if isinstance(target, sympy.Expr) and isinstance(answer, sympy.FiniteSet):  # "1/2 or 0.5"
        return bool(given) and all(same(target, each) for each in given or ())
    if isinstance(target, sympy.Expr) and isinstance(answer, sympy.Expr):
        return _same_value(target, answer)
    return bool(verify(target, answer, float_rounding=DIGITS, allow_set_relation_comp=True, timeout_seconds=None))


def _shortened(value: Any) -> Any:
    """A chain such as "x = 1 + 1 = 2" as "x = 2"."""
    links = getattr(value, "_unsorted_args", ()) if isinstance(value, sympy.And) else ()
    if links and all(isinstance(link, sympy.Eq) for link in links):
        return sympy.Eq(links[0].lhs, links[-1].rhs, evaluate=False)
    return value


def _is_name(side: Any) -> bool:
    parts = side.args if isinstance(side, sympy.Mul | sympy.Tuple) else [side]
    return all(isinstance(part, sympy.Symbol | sympy.core.function.AppliedUndef) for part in parts)


def _items(value: Any) -> list[Any] | None:
    """The items of a list, a tuple, or an open interval, which is written like a pair."""
    if isinstance(value, sympy.Interval):
        return [value.start, value.end] if value.is_open else None
    if isinstance(value, sympy.FiniteSet | sympy.Tuple):
        return list(getattr(value, "_unsorted_args", value.args))
    return None


def _covers(items: list[Any], others: list[Any], equal: Any) -> bool:
    return all(any(equal(item, other) for other in others) for item in items)


def _same_equation(target: Any, answer: Any) -> bool:
    if _is_name(target.lhs) and target.lhs == answer.lhs:
        return same(target.rhs, answer.rhs)
    if not all(isinstance(side, sympy.Expr) for side in (*target.args, *answer.args)):
        return False
    ratio = sympy.simplify(_exact(target.lhs - target.rhs) / _exact(answer.lhs - answer.rhs))
    return bool(ratio.is_number and ratio.is_finite and ratio != 0)


def _exact(value: Any) -> Any:
    return value.xreplace({each: sympy.Rational(str(each)) for each in value.atoms(sympy.Float)}).doit()


def _same_value(target: Any, answer: Any) -> bool:
    is_one_a_percentage = (get_pct_val(target) is None) != (get_pct_val(answer) is None)
    if is_one_a_percentage and _same_value(get_pct_val(target, target), get_pct_val(answer, answer)):
        return True  # 25% is 25, as well as 0.25
    is_rounded = target.has(sympy.Float) or answer.has(sympy.Float)
    target, answer = (
        _exact(each.subs({s: sympy.I for s in each.free_symbols if s.name == "i"})) for each in (target, answer)
    )
    if target == answer:
        return True
    if target.free_symbols or answer.free_symbols:
        return bool(sympy.simplify(target - answer) == 0)
    if not (target.is_finite and answer.is_finite):
        return False
    if target.is_Rational and answer.is_Rational and not is_rounded:
        return False
    size, gap = abs(target.evalf(DIGITS)), abs(target.evalf(DIGITS) - answer.evalf(DIGITS))
    # As for the numeric grader, a decimal may be rounded in its sixth place.
    limit = min(sympy.Rational(1, 10**6), size / 10**5) if is_rounded else size / 10 ** (DIGITS - 10)
    return bool(gap <= limit or (size == 0 and sympy.simplify(answer) == 0))


def compare(targets: list[str], answer: str) -> dict[str, Any]:
    wanted = [each for each in map(parse, targets) if each is not None]
    if not wanted:
        return {"error": "The target cannot be read as mathematics.", "is_target_unread": True}
    given = parse(answer)
    return {"equal": given is not None and any(same(each, given) for each in wanted), "parsed": given is not None}


def main() -> None:
    compare(["1"], "1")  # builds the parser, which should not count against the first question's time
    print("{}", flush=True)
    for line in sys.stdin:
        question = json.loads(line)
        # The worker enforces the limit. This ends a stuck helper whose worker was killed.
        faulthandler.dump_traceback_later(question["seconds"] + 10, exit=True)
        try:
            outcome = compare(question["targets"], question["answer"])
        except Exception:  # SymPy cannot relate the two, as for a matrix and a number
            outcome = {"equal": False, "parsed": True}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
