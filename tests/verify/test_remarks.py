"""Model text that carries no citation may state nothing."""

import pytest

from selfrag.verify.framing import claim_of
from selfrag.verify.remarks import checked_missing, checked_question_back, checked_small_talk

QUESTION = "How long is parental leave, and is it paid?"
EVIDENCE = "Sick leave is 10 days. Annual leave is 25 days."


@pytest.mark.parametrize(
    "remark",
    [
        "The calendar date of the deadline",
        "The contents of Schedule 3",
        "The rate of pay is not stated.",
        "Whether a later policy changes it",
        "the rest",
        "Whether parental leave is paid",
        "The text found does not mention: paid.",
        "the length of the leave",
    ],
)
def test_missing_may_name_a_part_of_the_question(remark):
    assert checked_missing(remark, QUESTION) == remark


@pytest.mark.parametrize(
    "remark",
    [
        "Parental leave is paid.",
        "Whether the 16 weeks are paid",
        "Pay; see https://pay.example/leave",
        "The passages do not say, but the law grants fathers full salary.",
        "Fathers receive full salary",
        "The rate includes a bonus",
        "The rate doubled",
        "The rate of pay, which is low",
        "Who approves it, as managers cannot",
        "No parental leave",
        "Parental leave remains unpaid",
    ],
)
def test_missing_may_state_nothing(remark):
    assert checked_missing(remark, QUESTION) is None


@pytest.mark.parametrize(
    ("remark", "shown"),
    [
        ("Sick or annual leave?", "Sick or annual leave?"),
        ("Do you mean sick leave or annual leave?", "Do you mean sick leave or annual leave?"),
        ("Sick leave is unpaid. Which leave do you mean?", "Which leave do you mean?"),
        ("Do you mean the 40 days of annual leave?", None),
        ("Did you know that annual leave is paid?", None),
    ],
)
def test_a_question_back_only_offers_choices(remark, shown):
    assert checked_question_back(remark, QUESTION, EVIDENCE) == shown


@pytest.mark.parametrize(
    ("remark", "shown"),
    [
        ("Hello! How can I help?", "Hello! How can I help?"),
        ("You're welcome.", "You're welcome."),
        ("I can search your documents.", "I can search your documents."),
        ("Hi! Everyone gets 40 days of leave.", "Hi!"),
        ("The office is closed today.", None),
        ("Reset your password at https://id.example.", None),
    ],
)
def test_small_talk_holds_no_fact(remark, shown):
    assert checked_small_talk(remark) == shown


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("I hope this helps!", ""),
        ("The passages do not mention phones.", ""),
        ("According to the document, rent is due monthly.", "rent is due monthly."),
        ("The passages do not mention bonuses, but everyone gets a yacht.", "everyone gets a yacht."),
        ("The document states that rent is due monthly.", "rent is due monthly."),
        ("In summary, please note that rent is due.", "rent is due."),
        ("I'm sorry, but I cannot answer that.", ""),
        ("None mentioned in the given passages.", ""),
        ("There is no mention of pets.", ""),
        ("It does not contain nuts.", "It does not contain nuts."),
        ("There is no information desk.", "There is no information desk."),
    ],
)
def test_only_talk_of_the_answer_or_its_sources_is_framing(sentence, claim):
    assert claim_of(sentence) == claim
