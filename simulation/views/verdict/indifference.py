"""Where people accept as much whatever they are shown, so that offers cannot show a cost."""

import pandas as pd

from simulation.scenario.goal import goes_by_rank_alone
from simulation.views.verdict.design import Setting
from simulation.views.verdict.evidence import Evidence

RATES = {"stranger_rate": "offered_strangers", "cross_group_rate": "offered_across"}
"""Each, and the share of offers that it applies to."""
HARDLY_ANY = 0.01


class Indifference:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, overall = evidence, evidence.overall
        of_the_baseline = (s for s in evidence.settings if s.arm == evidence.results.baseline)
        self._of_the_baseline = [each.feedback for each in of_the_baseline if each.feedback]
        self.idle_rates: dict[str, pd.Series] = {}
        """For each rate, the recommenders under which it met hardly any offer, with their share."""
        for rate, share in RATES.items():
            arms = {each.arm for each in evidence.settings if each.feedback.get(rate, 1) != 1}
            rows = overall[(overall["measure"] == share) & overall["arm"].isin(arms)]
            most = rows.groupby("recommender", sort=False)["value"].max()
            self.idle_rates[rate] = most[most < HARDLY_ANY]

    def holds(self, setting: Setting, recommender: str) -> bool:
        """Also without any feedback."""
        feedback = setting.feedback
        if feedback and (setting.agent or not goes_by_rank_alone(feedback)):
            return False
        if feedback and self._of_the_baseline and feedback not in self._of_the_baseline:
            return False  # the arm itself changes how people respond
        in_force = (rate for rate in RATES if feedback.get(rate, 1) != 1)
        return all(recommender in self.idle_rates[rate].index for rate in in_force)

    def of_rows(self, rows: pd.DataFrame) -> pd.Series:
        """For each row of a table with the results' keys."""
        settings = zip(self._evidence.settings_of(rows), rows["recommender"], strict=True)
        return pd.Series([self.holds(*each) for each in settings], rows.index, bool)

    def everywhere(self) -> list[str]:
        """The recommenders under which it holds in every setting."""
        settings, names = self._evidence.settings, self._evidence.recommenders
        return [name for name in names if all(self.holds(each, name) for each in settings)]
