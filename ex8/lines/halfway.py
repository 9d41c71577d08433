"""Finds the edits that mend nothing alone, but help. With two slips, each is a place to start from."""

from collections import Counter

from ex8.lines.goals import Goal
from ex8.lines.nearness import Gain, Standing, gain
from ex8.lines.trials import Spot, Trial, Trials

MAX_PROMISING = 20  # edits that are tried on every case, to see whether they help
MAX_PROMISING_AT_A_SPOT = 3


class Halfway:
    """Of the edits that have been tried, those that bring some case nearer to right and set none back."""

    def __init__(self, trials: Trials, goals: list[Goal]) -> None:
        by_gain = sorted(trials.gains, key=lambda trial: trials.gains[trial], reverse=True)
        self._promising = _first_at_each_spot(by_gain, MAX_PROMISING_AT_A_SPOT)[:MAX_PROMISING]
        self._gains: dict[Trial, dict[Goal, Gain]] = {}
        if not self._promising:
            return
        before = trials.standing_with([])
        for trial in self._promising:
            if trials.are_over():
                break
            after = trials.standing_with([trial])
            if gain(before, after) > Gain():
                self._gains[trial] = {goal: gain(before, _of(goal, after)) for goal in goals}

    def to_build_on(self) -> list[Trial]:
        """One at each spot, the most helpful first."""
        helpful = sorted(self._gains, key=lambda trial: max(self._gains[trial].values()), reverse=True)
        return _first_at_each_spot(helpful + self._promising)

    def best_for(self, goal: Goal) -> list[Trial]:
        """Those that help this goal most, one at each spot. A right shape alone comes too often by chance."""
        gains = {trial: by_goal[goal] for trial, by_goal in self._gains.items()}
        most = max(gains.values(), default=Gain())
        if not most.met and not most.contents:
            return []
        return _first_at_each_spot([trial for trial in gains if gains[trial] == most])


def _of(goal: Goal, standing: Standing) -> Standing:
    return {(other, case): near for (other, case), near in standing.items() if other == goal}


def _first_at_each_spot(trials: list[Trial], count: int = 1) -> list[Trial]:
    seen: Counter[Spot] = Counter()
    kept = []
    for trial in trials:
        seen[trial.spot] += 1
        if seen[trial.spot] <= count:
            kept.append(trial)
    return kept
