import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.paper import exact_z
from support.scores import compiled_z

AMOUNTS = {
    "small": st.integers(1, 12).map(float),
    "integer": st.integers(1, 10**6).map(float),
    "fractional": st.floats(0.5, 1e3),
    "huge": st.integers(1, 10**17).map(float),
}


@pytest.mark.parametrize("denominator", ["deviation", "variance"])
@pytest.mark.parametrize("kind", AMOUNTS)
@given(data=st.data())
def test_score_matches_exact_arithmetic(kind, denominator, data):
    n, more_a, more_b, rest = (data.draw(AMOUNTS[kind]) for _ in range(4))
    a, b = n + more_a * data.draw(st.booleans()), n + more_b * data.draw(st.booleans())
    total = 2 * (a + b) + rest
    score = compiled_z(n, a, b, total, denominator == "variance")
    assert score == pytest.approx(exact_z(n, a, b, total, denominator), rel=1e-11)


@given(st.integers(10**6, 10**9), st.integers(-3, 3), st.integers(3, 50))
def test_score_keeps_its_digits_next_to_the_spike(n, nudge, times):
    # 1/a + 1/b = 1/n + 1/N holds at a = b = 2nN / (n + N).
    total = times * n
    a = float(2 * n * total // (n + total) + nudge)
    score = compiled_z(float(n), a, a, float(total), False)
    assert score == pytest.approx(exact_z(n, a, a, total), rel=1e-11)


def test_score_is_infinite_where_the_slope_vanishes():
    assert compiled_z(2.0, 3.0, 3.0, 6.0, False) == math.inf == exact_z(2, 3, 3, 6)


def test_an_edge_of_a_directed_star_is_as_expected():
    assert compiled_z(1.0, 5.0, 1.0, 5.0, False) == 0


@given(*[st.floats(1e-60, 1e60)] * 4, st.booleans())
def test_score_is_never_nan(n, more_a, more_b, rest, by_variance):
    a, b = n + more_a, n + more_b
    assert not math.isnan(compiled_z(n, a, b, a + more_b + rest, by_variance))


def test_score_does_not_jump_where_the_total_falls_below_two():
    above, below = (compiled_z(0.25, 0.5, 0.75, 2 + step, False) for step in (1e-9, -1e-9))
    assert above == pytest.approx(below)
    assert above == pytest.approx(exact_z(0.25, 0.5, 0.75, 2))
