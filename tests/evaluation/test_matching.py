import pytest

from evals.public_sets import LiteralCase, QuestionSet
from selfrag.evaluation.matching import holds


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ("10 days", "You get ten days [1]."),
        ("75 percent", "It pays 75% of the salary."),
        ("6 weeks", "There is a 6-week sabbatical."),
        ("6 weeks", "There is a six-week sabbatical."),
        ("two weeks", "Give 14 days of notice."),
        ("one hour", "The default is 60 minutes."),
        ("1,200", "The budget is €1200."),
        ("€160", "At most 160 euros."),
        ("$4,000,000", "Sales were $4 million."),
        ("up to 20 days abroad", "Up to twenty days abroad are allowed."),
        ("$4,123,000", "Sales were $4.1 million."),
        ("€45 a day", "You get **45 EUR** per day."),
        ("10 days", "Within ten working days."),
        ("10 working days", "Within ten working days."),
        ("31 March", "They expire on March 31st."),
        ("31st of March, 2024", "It ends on 2024-03-31."),
        ("10:00 to 15:00", "From 10 am to 3 pm."),
        ("10-15 days", "It takes ten to fifteen days."),
        ("fourth day", "From the 4th day."),
        ("-5°C", "Down to minus five degrees Celsius."),
        ("2,018", "Revenue was $2,018 million."),
        ("5 days", "It takes 3-5 days."),
    ],
)
def test_a_quantity_is_the_same_however_it_is_written(expected, answer):
    assert holds(answer, expected)


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ("10 days", "You get eleven days."),
        ("10 days", "You get ten weeks."),
        ("10 days", "See room 10."),
        ("10 days", "Ten people get five days."),
        ("2", "It is in the second drawer [2]."),
        ("5", "It opens in May."),
        ("5 days", "It takes 2.5 days."),
        ("200", "The budget is 1,200."),
        ("five days", "You get twenty-five days."),
        ("5°C", "Keep it at -5°C."),
        ("-5°C", "Keep it at five degrees Celsius."),
        ("75 percent", "It pays 75.4%."),
        ("75 percent", "It pays $75."),
        ("€160", "At most $160."),
        ("$4 million", "Sales were $4 billion."),
        ("€45 a day", "You get 45 euros a week."),
        ("10 working days", "Within ten calendar days."),
        ("25 days of leave", "Twenty-five days of notice."),
        ("31 March", "They expire on March 30th."),
        ("2017", "It is about 2,000 m high."),
        ("3.62", "It grew by 3.6%."),
        ("3 pm", "It closes at 3 am."),
        ("Python 3.1", "It needs Python 3.10."),
        ("<5 kg", "Parcels of >five kg."),
    ],
)
def test_a_wrong_quantity_stays_wrong(expected, answer):
    assert not holds(answer, expected)


def test_the_public_sets_keep_the_literal_rule():
    case = QuestionSet().judged_as(question="How long?", answers=["10 days"])
    assert isinstance(case, LiteralCase)
    assert case.is_right("It takes 10 days.", []) and not case.is_right("It takes ten days.", [])
