"""Writes scipy_examples.json: SciPy's answers to questions that the gate also answers."""

import json
from pathlib import Path

import numpy as np
from scipy import stats

# How many strata are alike, and their weight, before and after.
Strata = list[tuple[int, float, list[int] | list[float], list[int] | list[float]]]
Example = dict[str, object]

rng = np.random.default_rng(1)


def example(name: str, strata: Strata, p: float, approximate: bool = False) -> Example:
    return {"name": name, "strata": strata, "p": float(p), "approximate": approximate}


def trials(passed: int, count: int) -> list[int]:
    return [1] * passed + [0] * (count - passed)


def scores(count: int, least: int) -> list[float]:
    return [int(step) / 8 for step in rng.integers(least, 9, count)]


def interval(cases: int) -> Example:
    before, after = rng.binomial(5, 0.8, cases) / 5, rng.binomial(4, 0.6, cases) / 4
    ends = stats.ttest_rel(after, before).confidence_interval()
    return {
        "values": (after - before).round(2).tolist(),
        "ends": [float(ends.low), float(ends.high)],
    }


def fisher(passed_before: int, before: int, passed_after: int, after: int) -> Example:
    table = [[passed_before, before - passed_before], [passed_after, after - passed_after]]
    p = stats.fisher_exact(np.array(table), alternative="greater").pvalue
    return example(
        "Fisher", [(1, 1, trials(passed_before, before), trials(passed_after, after))], p
    )


def flips(down: int, up: int, baseline_repeats: int) -> Example:
    """Each case has one failure, which is in the later run's one trial or in the baseline."""
    steady = trials(baseline_repeats, baseline_repeats)
    strata: Strata = [(down, 1, steady, [0]), (up, 1, [*steady[1:], 0], [1]), (9, 1, steady, [1])]
    p = stats.binomtest(down, down + up, 1 / (baseline_repeats + 1), alternative="greater").pvalue
    return example("binomial", strata, p, approximate=down + up > 5000)


def paired_scores(cases: int) -> Example:
    before, after = [1.0, *scores(cases, 3)], [0.0, *scores(cases, 0)]
    result = stats.permutation_test(
        (np.subtract(before, after),), np.mean, permutation_type="samples", alternative="greater"
    )
    return example(
        "paired scores",
        [(1, 1, [b], [a]) for b, a in zip(before, after, strict=True)],
        float(result.pvalue),
    )


def one_case_scores(repeats_before: int, repeats_after: int) -> Example:
    before, after = [1.0, *scores(repeats_before, 3)], [0.0, *scores(repeats_after, 0)]
    result = stats.permutation_test(
        (before, after), lambda b, a: np.mean(b) - np.mean(a), alternative="greater"
    )
    return example("one case's scores", [(1, 1, before, after)], float(result.pvalue))


def mixed(cases: int) -> Example:
    """Unequal repeats and weights: every table with these totals, by its chance."""
    strata: Strata = []
    drops, chances, observed = np.zeros(1), np.ones(1), 0.0
    for case in range(cases):
        before, after, weight = [(5, 1, 1.0), (5, 5, 1.0), (2, 2, 0.5), (4, 5, 1.0), (1, 5, 0.5)][
            case % 5
        ]
        passed_before, passed_after = int(rng.integers(1, before + 1)), int(rng.integers(0, after))
        strata.append((1, weight, trials(passed_before, before), trials(passed_after, after)))
        observed += weight * (passed_before / before - passed_after / after)
        total, dealt = passed_before + passed_after, np.arange(after + 1)
        drops = np.add.outer(drops, weight * ((total - dealt) / before - dealt / after)).ravel()
        chances = np.outer(
            chances, stats.hypergeom.pmf(dealt, before + after, total, after)
        ).ravel()
    return example("mixed", strata, chances[drops >= observed - 1e-9].sum())


def main() -> None:
    tests = [
        *(
            fisher(*table)
            for table in [(5, 5, 0, 5), (4, 5, 1, 3), (1, 1, 2, 20), (45, 50, 30, 45), (2, 5, 5, 5)]
        ),
        *(flips(*counts) for counts in [(6, 0, 1), (9, 4, 1), (70, 45, 1), (12, 20, 5)]),
        *(flips(*counts) for counts in [(10200, 9800, 1), (5200, 24800, 5), (700, 29300, 49)]),
        *(paired_scores(cases) for cases in [5, 9, 12]),
        *(one_case_scores(*repeats) for repeats in [(4, 4), (7, 2), (2, 8)]),
        *(mixed(cases) for cases in [3, 5, 8, 10]),
    ]
    intervals = [interval(cases) for cases in [2, 3, 12, 50, 500]]
    text = json.dumps({"intervals": intervals, "tests": tests}, separators=(",", ":"))
    Path(__file__).with_suffix(".json").write_text(text.replace('{"', '\n{"').lstrip() + "\n")


if __name__ == "__main__":
    main()
