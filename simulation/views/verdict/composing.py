"""Putting a verdict together, by the kind of study."""

from simulation.study.results import Results
from simulation.views.groups.sentences import too_small, worst_off
from simulation.views.labels import listed
from simulation.views.verdict import caveats, course, goal, many_policies, spread, what_if
from simulation.views.verdict.audit import audit_verdict
from simulation.views.verdict.comparison import MOST_POLICIES, Comparison
from simulation.views.verdict.evidence import Evidence, evidence_of
from simulation.views.verdict.verdict import Verdict
from simulation.views.verdict.why import why_of_a_study

_MOST_ARMS = 6
_MOST_ACCOUNTS = 3


def verdict_of(results: Results) -> Verdict:
    if results.schema.kind == "audit":
        return audit_verdict(results)
    asked = results.settings().get("question")
    if results.whole.empty:
        return Verdict(
            asked or results.name, ["There is no answer: nothing has all its replicates."]
        )
    evidence = evidence_of(results)
    verdict = Verdict(asked or _question(evidence))
    if results.failed:
        verdict.answer.append("Some runs failed, and this leaves out whatever lacks a replicate.")
    verdict.answer += [*what_if.projection(evidence), *caveats.unlike_terms(evidence)]
    verdict.answer += [goal.aim(evidence)] if evidence.goal else []
    choices = goal.choices(evidence) if evidence.goal else {}
    if evidence.is_comparison and len(evidence.effects):
        _compare(verdict, evidence, choices)
    else:
        verdict.answer += (each.reasons for each in choices.values())
        _describe(verdict, evidence)
    small = list(too_small(results, evidence.k))
    has_own_user_groups = results.schema.parts and not evidence.words.by_mainstreaminess
    if evidence.has_many_groups or has_own_user_groups:
        verdict.answer += filter(None, [" ".join([*worst_off(results, evidence.k), *small])])
    else:  # the rest has told of both groups, or of each third of the users
        verdict.notes += small
    if len(evidence.settings) == 1:  # or else the report alone has room for it
        verdict.answer += filter(None, [" ".join(why_of_a_study(evidence))])
    verdict.answer += [*caveats.caveats(evidence), *what_if.stand_in(evidence)]
    verdict.answer += what_if.not_held(evidence)
    verdict.notes += [*what_if.transforms(evidence), *caveats.notes(evidence)]
    verdict.accounts = [account for account in verdict.accounts if account.lines]
    return verdict


def _compare(verdict: Verdict, evidence: Evidence, choices: dict[str, goal.Choice]) -> None:
    comparison = Comparison(evidence)
    policies, chosen = comparison.policies, {each.policy for each in choices.values()}
    tells_of_each = len(policies) <= (MOST_POLICIES if evidence.results.swept else _MOST_ARMS)
    if tells_of_each:
        verdict.accounts += map(comparison.account, sorted(policies, key=lambda p: p not in chosen))
        verdict.accounts += map(comparison.account, comparison.placebos)
    if tells_of_each and not choices:
        verdict.answer += (comparison.headline(p, len(policies) > MOST_POLICIES) for p in policies)
        verdict.answer += course.drift(evidence, evidence.results.baseline)
        return
    compared = set(zip(evidence.effects["policy"], evidence.effects["recommender"], strict=True))
    levels, accounts = many_policies.level_of_the_baseline(evidence)
    verdict.answer += levels
    verdict.accounts += accounts
    for recommender in evidence.recommenders:
        policy, reasons = choices.get(recommender, (None, ""))
        told = [reasons]
        if (policy, recommender) in compared:
            told += comparison.price(str(policy), recommender)
        elif policy is None and recommender in evidence.effects["recommender"].array:
            others, policy = many_policies.standing_out(comparison, recommender)
            told.append(others)
        verdict.answer += filter(None, [" ".join(told).strip()])
        has_room = not tells_of_each and len(verdict.accounts) < _MOST_ACCOUNTS
        if has_room and (policy, recommender) in compared:
            verdict.accounts.append(comparison.account(str(policy), recommender))


def _describe(verdict: Verdict, evidence: Evidence) -> None:
    if evidence.results.effects is not None and not evidence.is_comparison:
        verdict.answer.append(
            "There are no effects, which pair each recommender with itself: none has whole runs "
            f"both in {evidence.results.baseline} and in another arm. Their own values follow."
        )
    answer = spread.across_settings if len(evidence.settings) > 1 else course.over_time
    told, accounts = answer(evidence)
    verdict.answer += told
    verdict.accounts += accounts


def _question(evidence: Evidence) -> str:
    """For a scenario that asks none of its own."""
    results = evidence.results
    if evidence.goal:
        return "Which policy meets the goal at the least cost?"
    if evidence.is_comparison:
        arms = list(evidence.overall["arm"][evidence.overall["pairs"] > 0].unique())
        cost = ", and at what cost" * evidence.has_rerank
        does = "does" if len(arms) == 1 else "do"
        return f"What {does} {listed(arms, 4)} change against {evidence.words.baseline}{cost}?"
    if results.swept:
        return f"How does fairness vary with {listed(results.swept)}?"
    return f"How fair are the recommendations{' over time' * (evidence.steps > 1)}?"
