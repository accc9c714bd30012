"""The bar, which moves with each step of any run."""

from tqdm.auto import tqdm

from simulation.scenario.scenario import RunKey, Scenario


class Progress:
    def __init__(self, scenario: Scenario, to_make: list[RunKey], is_shown: bool) -> None:
        steps = {key: scenario.parts_of(key)[0].steps for key in scenario.runs()}
        self._steps, self._done = steps, steps | dict.fromkeys(to_make, 0)
        self._runs_ended, self._failures, self._latest_error = len(steps) - len(to_make), 0, ""
        self._bar = tqdm(
            desc=scenario.name,
            total=sum(steps.values()),
            initial=sum(self._done.values()),
            unit="step",
            postfix=self._of_runs(),
            smoothing=0,
            miniters=1,
            disable=not is_shown,
        )

    def stepped(self, key: RunKey, steps_done: int) -> None:
        if (more := steps_done - self._done[key]) > 0:
            self._done[key] = steps_done
            self._bar.update(more)

    def ended(self, key: RunKey, error: str | None) -> None:
        self._runs_ended += 1
        if error is not None:
            self._failures, self._latest_error = self._failures + 1, error
        self._bar.set_postfix_str(self._of_runs(), refresh=False)
        self.stepped(key, self._steps[key])

    def close(self) -> None:
        self._bar.close()

    def _of_runs(self) -> str:
        failed = f", {self._failures} failed: {self._latest_error[:60]!r}" * bool(self._failures)
        return f"{self._runs_ended:,} of {len(self._steps):,} runs{failed}"
