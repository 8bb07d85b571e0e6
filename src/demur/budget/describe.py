"""Say in plain words what a model's budget rests on."""

from collections.abc import Mapping, Sequence

from demur._utils.phrasing import count, listing, percent, quote
from demur.budget.answers import MAX_SAMPLE_ROWS
from demur.calibration.correction import Calibration
from demur.data.labels import label_key
from demur.policy import IntentPolicy, Label, Policy


def describe_policy(
    policy: Policy, calibration: Calibration | None, unknown_rate: float, has_examples: bool
) -> list[str]:
    """Give a sentence or two for each budget. `unknown_rate` is what training was told."""
    sentences = [] if calibration else [_describe_assumptions(unknown_rate, has_examples)]
    for part in policy.parts:
        aim = f"wrong answers{_subject(part)} under {percent(part.max_error)}"
        rule = f"the model answers above a confidence of {part.answer_at:g}"
        if calibration is None:
            sentences.append(f"Aiming for {aim} on those assumptions, {rule}.")
        elif part.guaranteed:
            sentences.append(
                f"To keep {aim}, {rule}. This is guaranteed with "
                f"{percent(calibration.confidence)} confidence, for traffic like the "
                f"{_basis(calibration, is_proved=True)}."
            )
        else:
            sentences.append(
                f"Aiming for {aim}, {rule}. This is an estimate from {_basis(calibration)}, "
                "not a guarantee."
            )
    if policy.coverage is not None:
        sentences.append(
            f"Clarifications aim to offer the right intent for {percent(policy.coverage)} of "
            "in-scope messages. That is an estimate, and can be a few points too high."
        )
    return sentences


def _describe_assumptions(unknown_rate: float, has_examples: bool) -> str:
    """Say what the budget of a model that has seen no traffic takes for granted."""
    share = percent(unknown_rate)
    if not has_examples:
        return (
            "The error budget is an estimate from the descriptions, not a guarantee. It assumes "
            f"that at most {share} of users' messages fit no intent. Real traffic can give several "
            "times as many wrong answers."
        )
    return (
        "The error budget is an estimate from the training data, not a guarantee. It assumes that "
        f"users write like the examples, and that at most {share} of their messages fit no "
        "intent. Real traffic can give several times as many wrong answers, so label a few "
        "hundred real messages next, and calibrate or train with them."
    )


def describe_shortfalls(
    policy: Policy, calibration: Calibration | None, can_certify: bool = True
) -> list[str]:
    """Say what a guarantee would take, for each budget that a calibrated model has none for."""
    if calibration is None:
        return []
    if policy.caveat:
        return [f"There is no guarantee. {policy.caveat} Use messages that were not trained on."]
    if calibration.learned or calibration.is_sequential:
        unproved = (part for part in policy.parts if not part.guaranteed)
        return [_describe_labels_needed(part, calibration) for part in unproved]
    if not can_certify:
        return ["The calibration kept no rows for a guarantee. To try for one, calibrate again."]
    sentences = []
    for part in (part for part in policy.parts if not part.guaranteed):
        if part.rows_needed is None:
            remedy = (
                "Its confident answers are so few, or so often wrong, that at this rate even "
                f"{MAX_SAMPLE_ROWS:,} rows would not do. Add examples, or raise the budget."
            )
        else:
            remedy = f"It would take about {part.rows_needed:,} rows, or a higher budget."
        sentences.append(
            f"The {calibration.rows:,} rows are too few to guarantee {percent(part.max_error)}"
            f"{_subject(part)} with {percent(calibration.confidence)} confidence. {remedy}"
        )
    return sentences


def describe_unseen(unseen: Mapping[str, int], intents: Sequence[Label]) -> str:
    """List the labels that count as unknown because the model never learned them, if any."""
    if not unseen:
        return ""
    names = listing((f"{label} ({rows:,})" for label, rows in unseen.items()), most=20)
    sentences = [
        f"The model never learned {count(len(unseen), 'label')}, counted as unknown: {names}."
    ]
    learned = {label_key(str(intent)): str(intent) for intent in intents}
    for label in unseen:
        if alike := learned.get(label_key(label)):
            sentences.append(f"Did you mean {quote(alike)} for {quote(label)}?")
    return " ".join(sentences)


def _describe_labels_needed(part: Policy | IntentPolicy, calibration: Calibration) -> str:
    aim = (
        f"A guarantee of {percent(part.max_error)}{_subject(part)} with "
        f"{percent(calibration.confidence)} confidence"
    )
    if part.rows_needed is None:
        return (
            f"{aim} is out of reach for now: the confident answers are too few, or too often "
            "wrong. Label more traffic or raise the budget, and train again."
        )
    more = count(part.rows_needed - calibration.rows, "more label")
    where = "under Prove in `demur review`" if calibration.is_sequential else "on random messages"
    return f"{aim} would take about {more} {where}, and then training again."


def _basis(calibration: Calibration, is_proved: bool = False) -> str:
    is_traffic = calibration.learned or calibration.is_sequential
    if is_traffic and is_proved:
        return f"{count(calibration.rows - calibration.learned, 'message')} that tested it"
    return count(calibration.rows, "labelled message" if is_traffic else "calibration row")


def _subject(part: Policy | IntentPolicy) -> str:
    return f" for {part.intent}" if isinstance(part, IntentPolicy) else ""
