import pytest

from tests.readers.shown import blocks_of, texts_of, warnings_of


@pytest.fixture
def mail(tmp_path):
    def write(body, kind="text/plain; charset=utf-8", subject="Order"):
        head = f"From: bo@example.com\nSubject: {subject}\nContent-Type: {kind}\n\n".encode()
        (tmp_path / "a.eml").write_bytes(head + (body.encode() if isinstance(body, str) else body))
        return tmp_path / "a.eml"

    return write


@pytest.mark.parametrize(
    ("named", "used", "text"),
    [
        ("iso-8859-1", "cp1252", "It is €450, we’ll see."),
        ("gb2312", "gb18030", "司机是喆𠮷。"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("shift_jis", "cp932", "髙橋さん①"),
        ("us-ascii", "utf-8", "The café costs €4."),
        ("no-such-set", "utf-8", "The café costs €4."),
    ],
)
def test_a_character_set_is_read_as_mail_programs_read_it(mail, named, used, text):
    assert texts_of(mail(text.encode(used), f"text/plain; charset={named}"))[1:] == [text]


def test_so_is_a_subject(mail):
    assert blocks_of(mail("Hi", subject="=?iso-8859-1?Q?=80450_due?="))[0].section == ("€450 due",)


def test_flowed_text(mail):
    path = mail("The deliv \nery is late.\n", "text/plain; format=flowed; delsp=yes")
    assert texts_of(path)[1:] == ["The delivery is late."]


ANN = "On 2 May 2025, Ann Lee wrote"
OUTLOOK = "From: Ann Lee <ann@example.com>\nSent: 2 May 2025\nTo: Bo\nSubject: Order"
OUTLOOK_HTML = "<b>From:</b> Ann Lee &lt;ann@example.com&gt;<br><b>Sent:</b> 2 May 2025<br><b>Subject:</b> Order"
OLD = "It comes on 13 May. It costs £95."
REPLIES = {
    "marks": f"Now 21 May.\n\n{ANN}:\n> {OLD}\n",
    "wrapped": f"Now 21 May.\n\nOn 2 May 2025, Ann Lee <ann@example.com>\nwrote:\n\n> {OLD}\n",
    "apple": f"Now 21 May.\n\n> {ANN}:\n>\n> {OLD}\n",
    "outlook": f"Now 21 May.\n\n-----Original Message-----\n{OUTLOOK}\n\n{OLD}\n",
    "gmail html": f"Now 21 May.<div><div>{ANN}:<br></div><blockquote class=gmail_quote>{OLD}</blockquote></div>",
    "apple html": f"Now 21 May.<blockquote type=cite>{ANN}:<br></blockquote><blockquote type=cite>{OLD}</blockquote>",
    "apple html within": f"<div>Now 21 May.<blockquote type=cite><div>{ANN}:</div><br><div>{OLD}</div></blockquote>",
    "one block html": f"<div>Now 21 May.<br><br>{ANN}:<br><blockquote>{OLD}</blockquote></div>",
    "outlook html": f"<div><p>Now 21 May.</p><div><div><p>{OUTLOOK_HTML}</p></div></div><p>{OLD}</p></div>",
}


@pytest.mark.parametrize("kind", REPLIES)
def test_quoted_text_has_its_writer_and_date_in_every_sentence(mail, kind):
    blocks = blocks_of(mail(REPLIES[kind], f"text/{'html' if 'html' in kind else 'plain'}; charset=utf-8"))
    assert [(block.section, block.text) for block in blocks[1:]] == [
        (("Order",), "Now 21 May."),
        (("Order", f"Quoted: {ANN}"), f"{ANN}: It comes on 13 May. {ANN}: It costs £95."),
    ]


def test_answers_between_quotations_and_a_quotation_within_one(mail):
    body = f"{ANN}:\n> Am 1. Mai schrieb Cy:\n>> Blue?\n> Red?\n\nRed.\n\n> Large?\n\nSmall.\n"
    assert texts_of(mail(body))[1:] == [
        "Am 1 Mai schrieb Cy: Blue?",
        f"{ANN}: Red?",
        "Red.",
        f"{ANN}: Large?",
        "Small.",
    ]


def test_a_journey_is_no_earlier_message(mail):
    assert texts_of(mail("From: Leeds\nTo: York\nDate: 2 May\n\nBring a coat."))[-1] == "Bring a coat."


def invitation(*lines, method="REQUEST"):
    event = "\n".join(["BEGIN:VEVENT", "SUMMARY:Review", *lines, "END:VEVENT"])
    calendar = f"BEGIN:VCALENDAR\nMETHOD:{method}\n{event}\nEND:VCALENDAR\n"
    parts = ["Content-Type: text/plain\n\nBring notes.", f"Content-Type: text/calendar\n\n{calendar}"]
    return "".join(f"--b\n{part}\n" for part in parts) + "--b--\n", "multipart/alternative; boundary=b"


def test_an_invitation(mail):
    times = ["DTSTART;TZID=Europe/Paris:20250306T170000", "DURATION:PT90M", "RRULE:FREQ=WEEKLY;BYDAY=TH;COUNT=4"]
    assert texts_of(mail(*invitation(*times, "LOCATION:Room 4\\, East\n  Wing", "DESCRIPTION:Bring notes.")))[1:] == [
        "Date and time of Review: Thursday 6 March 2025, 17:00 to 18:30 (Europe/Paris), "
        "repeated every week on Thursday, 4 times.",
        "Location of Review: Room 4, East Wing.",
        "Bring notes.",
    ]


def test_a_cancelled_event_of_whole_days(mail):
    path = mail(*invitation("DTSTART;VALUE=DATE:20250306", "DTEND;VALUE=DATE:20250308", method="CANCEL"))
    assert texts_of(path)[1] == "Date and time of Review (cancelled): Thursday 6 March 2025 to Friday 7 March 2025."


def test_a_damaged_invitation_costs_only_itself(mail):
    path = mail(*invitation("DTSTART:soon"))
    assert (texts_of(path)[1:], warnings_of(path)) == (["Bring notes."], ["not read: 1 damaged invitation"])


@pytest.mark.parametrize("line_end", ["\r", "\r\n", "  \n"])
def test_an_invitations_line_ends(mail, line_end):
    calendar = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "SUMMARY:Tea", "LOCATION:Hall", "END:VEVENT", "END:VCALENDAR"]
    assert texts_of(mail(line_end.join(calendar), "text/calendar"))[1:] == ["Location of Tea: Hall."]
