"""From each system's download to its upload."""

import csv
import io
import json
import shutil
import unicodedata
import zipfile

import pytest
from support import Class, answer, bayes

from autograder.classroom import archives
from autograder.classroom.downloads import sort_download
from autograder.classroom.roster import Roster, class_roster
from autograder.errors import UserError

pytestmark = pytest.mark.usefixtures("kept_warm")

CANVAS = (
    "\ufeffStudent;ID;SIS User ID;SIS Login ID;Section;hw10 (1);HW (2);Final Score\r\n"
    ";;;;;;Manual Posting;\r\n    Points Possible;;;;;5,00;7,00;(read only)\r\n"
    + "".join(f"Pupil {n}, A;1{n};00{n};p{n}@example.org;One;4,00;;x\r\n" for n in range(1, 7))
)
BLACKBOARD = (
    '"Last Name"\t"Username"\t"Total [Total Pts: up to 9 Score] |1"\t"My work [Total Pts: 9] |2"\n'
    + "".join(
        f'"Ü"\t"{name}"\t"0"\t"Needs Grading"\n' for name in ["p_1", "p_2@example.org", "p_3"]
    )
)
MOODLE = "Identifier,Full name,Email address,Group,Grade,Maximum grade\n" + "".join(
    f"Participant {number},Pupil {n},p{n}@example.org,Reds,,7.00\n"
    for n, number in [(1, 92), (2, 91), (3, 93)]
)


@pytest.fixture
def room(tmp_path):
    room = Class(tmp_path / "class")
    room.right = json.dumps({"cells": room.work()})
    room.wrong = json.dumps({"cells": room.work(half="def half(x): return 2")})

    def file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def download(entries, name="download.zip"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for entry, text in entries.items():
                archive.writestr(zipfile.ZipInfo(entry), text)
        return tmp_path / name

    def export(form, *options, status=0):
        out = tmp_path / "out"
        room.last = bayes(
            "export",
            "hw",
            "--course",
            room.root,
            "--format",
            form,
            "--out",
            out,
            *options,
            status=status,
        )
        return out.read_bytes() if not status else None

    room.file, room.download, room.export = file, download, export
    return room


def scores(results):
    return {student: found["score"] for student, found in results.items()}


def test_canvas(room):
    download = room.download(
        {
            "again/pupil1_11_500_work.ipynb": room.wrong,
            "again/pupil1_11_1000_work-1.ipynb": room.right,
            unicodedata.normalize("NFD", "again/élève_x_LATE_12_501_作业_20_30_.ipynb"): room.wrong,
            "again/pupil3_13_502_a.ipynb": room.right,
            "again/pupil3_13_503_b.ipynb": room.wrong,
            "again/pupil4_14_text.html": "<p>Sorry</p>",
            "again/pupil5_15_504_work (2).ipynb": room.right,
            "again/pupil5_15_505_scratch.ipynb": room.wrong,
            "again/pupil5_15_506_timestamp.txt": "2001-01-01",
            "again/nobody_99_507_work.ipynb": room.right,
            "again/LATE_anon_abc_12_508_work.ipynb": room.right,
            "again/readme.txt": "",
            "__MACOSX/again/._pupil1_11_500_work.ipynb": "",
        }
    )
    template = room.file("canvas.csv", CANVAS)
    results = room.grade(download, "--roster", template)
    assert scores(results) == {"11": 7, "12": 3, "13": 7, "14": 0, "15": 7}
    assert [name.split("/")[1][:6] for name in sorted(room.document["unmatched"])] == [
        "LATE_a",
        "nobody",
        "readme",
    ]
    assert room.document["absent"] == ["16"]
    assert "marked this as late" in results["12"]["notes"][0]
    assert not (room.folder("15") / "timestamp.txt").exists()
    assert (room.root / "attempts/hw/11/1/work.ipynb").read_text() == room.wrong

    def expected(*cells):
        text = CANVAS.replace("hw10 (1);", "").replace(";;Manual", ";Manual").replace("5,00;", "")
        for number in cells:
            text = text.replace("4,00;;x", f"{number};x", 1)
        return text.encode()

    assert room.export("canvas", "--template", template) == expected(
        "7,00", "3,00", "", "", "7,00", ""
    )
    assert "--accept: 13" in room.last.stderr
    accepted = room.export("canvas", "--template", template, "--accept")
    assert accepted == expected("7,00", "3,00", "7,00", "", "7,00", "")
    pages = zipfile.ZipFile(io.BytesIO(room.export("feedback"))).namelist()
    assert pages == ["11/hw.html", "12/hw.html", "14/hw.html", "15/hw.html"]


@pytest.mark.parametrize("clue", ["receipt", "roster"])
def test_blackboard(room, clue):
    entries = {
        "My_work_p_1_attempt_2027-03-02-09-00-00_work(1).ipynb": room.wrong,
        "My_work_p_1_attempt_2027-03-01-09-00-00_work.ipynb": room.right,
        "My_work_p_2@example.org_attempt_2027-03-01-09-00-00_é.ipynb": room.right,
    }
    template = room.file("grades.xls", b"\xff\xfe" + BLACKBOARD.encode("utf-16-le"))
    if clue == "receipt":
        entries["My_work_p_1_attempt_2027-03-02-09-00-00.txt"] = "Name: A (B) Pupil (p_1)\n"
    results = room.grade(
        room.download(entries), *(["--roster", template] if clue == "roster" else [])
    )
    assert scores(results) == {"p_1": 3, "p_2@example.org": 7}
    assert (room.folder("p_1") / "timestamp.txt").read_text() == "2027-03-02 09:00:00"
    assert room.export("blackboard", "--template", template) == b"\xff\xfe" + (
        '"Last Name"\t"Username"\t"My work [Total Pts: 9] |2"\n"Ü"\t"p_1"\t"3.00"\n'
        '"Ü"\t"p_2@example.org"\t"7.00"\n"Ü"\t"p_3"\t"Needs Grading"\n'
    ).encode("utf-16-le")
    assert "maximum is 9" in room.last.stderr


@pytest.mark.parametrize("with_roster", [True, False])
def test_moodle(room, with_roster):
    entries = {
        "Pupil 1_92_assignsubmission_file/week 3/work.ipynb": room.right,
        "Pupil 2_91_assignsubmission_file_work.ipynb": room.wrong,
    }
    worksheet, options = room.file("worksheet.csv", MOODLE), []
    if with_roster:
        entries["Reds_93_assignsubmission_file/work.ipynb"] = room.right
        class_roster(
            room.root, room.file("list.csv", "id,email\n01,P1@example.org\n91,p3@example.org")
        )
        options = ["--roster", worksheet]
    results = room.grade(room.download(entries), *options)
    assert scores(results) == (
        {"01": 7, "p2@example.org": 3} if with_roster else {"92": 7, "91": 3}
    )
    assert ("this assignment only" in room.last.stderr) != with_roster
    expected = MOODLE.replace("Reds,,", "Reds,7.00,", 1).replace("Reds,,", "Reds,3.00,", 1)
    assert room.export("moodle", "--template", worksheet).decode() == expected


def test_moodles_worksheet_says_who_was_late(room):
    worksheet = room.file(
        "worksheet.csv",
        "Identifier,Email address,Status\n"
        "Participant 1,a@example.org,Submitted for grading\n"
        "Participant 2,b@example.org,Submitted for grading - 10 hours 5 mins late - Graded\n"
        "Participant 3,c@example.org,Draft (not submitted)\n",
    )
    entries = {f"P_{n}_assignsubmission_file/work.ipynb": room.right for n in (1, 2, 3)}
    results = room.grade(room.download(entries), "--roster", worksheet)
    assert [(each["score"], each["notes"]) for each in results.values()] == [
        (7, []),
        (7, ["The LMS marked this as late."]),
        (7, ["The LMS has this as a draft, which was never submitted."]),
    ]


def test_canvass_test_student_is_graded_but_never_absent(room):
    template = room.file("canvas.csv", CANVAS + "Student, Test;99;;5f1c;One;;;x\r\n")
    room.grade(room.download({"pupil1_11_500_work.ipynb": room.right}), "--roster", template)
    assert room.document["absent"] == ["12", "13", "14", "15", "16"]
    assert b"Test" not in room.export("csv")
    results = room.grade(room.download({"studenttest_99_501_work.ipynb": room.right}))
    assert results["99"]["score"] == 7
    bayes("report", "hw", "--course", room.root)
    assert "Test Student" not in (room.root / "reports/hw.html").read_text("utf-8")


def test_a_students_own_zip_is_opened_and_a_bad_one_harms_no_one_else(room, monkeypatch):
    def zipped(files):
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return content.getvalue()

    monkeypatch.setattr(archives, "MAX_INNER_BYTES", 10**5)
    blank = (room.root / "release/hw/work.ipynb").read_text()
    good = {"hw/work.ipynb": room.right, "__MACOSX/hw/._work.ipynb": ""}
    entries = {
        "a_1_5_mine.ZIP": zipped(good),
        "b_2_6_mine.zip": zipped(good)[:-40],
        "c_3_7_mine.zip": zipped({**good, "../out": ""}),
        "d_4_8_mine.zip": zipped({**good, "big": "0" * 10**6}),
        "e_5_9_work.ipynb": blank,
        "e_5_10_mine.zip": zipped(good),
        "f_6_11_work.ipynb": blank,
        "g_7_13_a.zip": zipped({"b.zip": zipped(good)}),
        "f_6_12_mine.py": "def half(x):\n    return x / 2",
    }
    results = room.grade(room.download(entries))
    assert scores(results) == {"1": 7, "2": 0, "3": 0, "4": 0, "5": 7, "6": 4, "7": 0}
    for student, why in [
        ("2", "damaged"),
        ("3", "points outside"),
        ("4", "holds over"),
        ("7", "a/b.zip"),
    ]:
        assert results[student]["status"] == "unreadable" and why in results[student]["notes"][0]


def test_the_formgrader_is_told_why_work_is_held(room):
    entries = {
        "p_1_5_a.ipynb": room.right,
        "p_1_6_b.ipynb": room.wrong,
        "q_2_7_work.ipynb": room.right,
    }
    reasons = " ".join(room.grade(room.download(entries))["1"]["notes"])
    heading, _, text = room.autograded("1").cells[0].source.partition("\n\n")
    assert "held for review" in heading and "b.ipynb" in text and text.split() == reasons.split()
    assert all(line.startswith("    ") for line in text.splitlines())
    assert room.autograded("2").cells[0].cell_type == "code"


def test_a_name_in_utf8_without_the_flag(room):
    download = room.download({"XXXX_1_2_YYYY.ipynb": room.right})
    download.write_bytes(download.read_bytes().replace(b"YYYY", "éé".encode()))
    assert "éé.ipynb" in room.grade(download)["1"]["notes"][0]


@pytest.mark.parametrize(
    "names", [("a_1_5_work.ipynb", "a_1_6_work.ipynb"), ("1.ipynb", "1.ipynb")]
)
def test_an_older_download_never_displaces_newer_work(room, names):
    old = room.download({names[0]: room.right}, "old.zip")
    new = room.download({names[1]: room.wrong}, "new.zip")
    assert [scores(room.grade(each)) for each in (old, new, old, new)] == [
        {"1": n} for n in (7, 3, 3, 3)
    ]
    assert [path.read_text() for path in room.root.glob("attempts/hw/1/*/*.ipynb")] == [room.right]


def test_a_folder_of_notebooks_and_a_table_for_a_spreadsheet(room, tmp_path):
    (tmp_path / "work/-2").mkdir(parents=True)
    room.file("work/007.ipynb", room.right)
    room.file("work/-2/work.ipynb", room.wrong)
    room.file("work/work.ipynb", room.right)
    people = room.file("list.csv", 'id,last_name\n007,"=1+1, ""Jr"""\n-2,\n9,')
    assert scores(room.grade(tmp_path / "work", "--roster", people)) == {"-2": 3, "007": 7}
    assert room.document["unmatched"] == ["work.ipynb"]
    assert list(csv.reader(io.StringIO(room.export("csv").decode()))) == [
        [
            "id",
            "first_name",
            "last_name",
            "status",
            "score",
            "max_score",
            "late_penalty",
            "square",
            "cube",
            "half",
        ],
        ["'-2", "", "", "graded", "3", "7", "0", "1", "2", "0"],
        ["007", "", '\'=1+1, "Jr"', "graded", "7", "7", "0", "1", "2", "4"],
        ["9", "", "", "not_handed_in", "", "7", "", "", "", ""],
    ]
    room.hand_in("007", room.work(cube=None))
    room.export("csv", status=2)
    assert "not as last graded" in room.last.stderr


@pytest.mark.parametrize(
    "entry", ["../x.ipynb", "/x.ipynb", "a/../../x.ipynb", "..\\x.ipynb", "C:\\x.ipynb"]
)
def test_an_archive_that_escapes_is_refused_whole(room, entry):
    download = room.download({"a_1_2_work.ipynb": room.right, entry: ""})
    assert (
        "points outside" in bayes("grade", "hw", download, "--course", room.root, status=2).stderr
    )
    assert not (room.root / "submitted").exists()


def test_a_huge_or_broken_archive_is_refused(room, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 100)
    for download, why in [
        (room.download({"1.ipynb": room.right}), "more than"),
        (room.file("b.zip", "PK"), "not a zip"),
    ]:
        assert why in bayes("grade", "hw", download, "--course", room.root, status=2).stderr


def test_an_unclear_column_is_asked_for(room):
    room.hand_in("11", room.work())
    room.hand_in("404", room.work())
    room.grade()
    template = room.file("canvas.csv", CANVAS.replace("HW (2)", "Quiz (2)"))
    room.export("canvas", "--template", template, status=2)
    assert "hw10 (1); Quiz (2)" in room.last.stderr
    assert b"One;7,00;x" in room.export("canvas", "--template", template, "--column", "quiz")
    assert "no row in canvas.csv: 404" in room.last.stderr


@pytest.mark.parametrize(
    "content",
    [
        b"id,first_name\n007,Zo\xc3\xab\n8,B\n",
        b"\xef\xbb\xbf ID ;First Name\r\n007;Zo\xc3\xab\r\n;\r\n8;B",
        b"sep=;\nClass list, spring\n\nfirst_name;id;\nZo\xeb; 007 ;\nB;8;\nB;8;\n",
        'Student ID\tFirst name\r"=""007"""\tZoë\r8\tB\r'.encode("utf-16"),
    ],
)
def test_rosters_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content)
    class_roster(tmp_path, tmp_path / "list.csv")
    assert [(s.id, s.first_name) for s in class_roster(tmp_path).students] == [
        ("007", "Zoë"),
        ("8", "B"),
    ]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("name\nA", "no header with an `id`"),
        ("id\n1.2E+11", "row 2, has the id 1.2E\\+11: a spreadsheet has rounded it"),
        ("id\n../up", "cannot name a folder"),
        ("id,last_name\na,X\nA,Y", "row 3, has the same id as row 2"),
        ("id,last_name\n,X", "row 2, has no id"),
        ("last_name,id\nX, Jr.,1", "more cells than the header"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_an_unclear_roster_is_refused_with_its_cause(tmp_path, content, why):
    (tmp_path / "list.csv").write_text(content)
    with pytest.raises(UserError, match=why):
        class_roster(tmp_path, tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["11/hw_12_1_final.ipynb", "12/part-1.ipynb"], [("11", 1), ("12", 1)]),
        (["s1/part_2030_03_01.ipynb"], []),
        (["alice/homework.ipynb"], []),
        (["a_11_5_part-1.ipynb", "a_11_6_part-2.ipynb"], [("11", 2)]),
        (
            ["a_11_5_part-1.ipynb", "b_12_6_Bo_7_assignsubmission_file_x.pdf"],
            [("12", 1), ("11", 1)],
        ),
    ],
)
def test_names_that_look_like_another_systems(names, expected):
    entries = [archives.Entry(name, 0, "", bytes) for name in names]
    download = sort_download(entries, "hw", ["part-1.ipynb", "part-2.ipynb"], Roster())
    assert [(attempt.who, len(attempt.files)) for attempt in download.attempts] == expected


def test_work_replaced_by_hand_is_not_displaced_by_the_same_download(room):
    download = room.download({"a_1_5_work.ipynb": room.wrong})
    room.grade(download)
    shutil.rmtree(room.folder("1"))
    room.hand_in("1", room.work())
    assert scores(room.grade(download)) == {"1": 7}


def test_a_row_that_points_to_two_students_is_not_filled(room):
    room.hand_in("11", room.work())
    room.grade("--roster", room.file("list.csv", "id,email\n11,x@example.org\n7,p1@example.org"))
    room.export("canvas", "--template", room.file("canvas.csv", CANVAS), status=2)
    assert "could be 7 or 11" in room.last.stderr


def test_students_keep_their_ids_through_partial_anonymous_and_late_worksheets(room):
    def ids(text, handed_in=()):
        roster = class_roster(room.root, room.file("list.csv", text), "hw", handed_in)
        return [student.id for student in roster.students]

    everyone = ["92", "p2@example.org", "p3@example.org"]
    assert ids(MOODLE, handed_in=["92"]) == everyone
    assert ids("Identifier,Email address\nParticipant 91,p2@example.org") == everyone[1:2]
    assert ids(MOODLE) == everyone
    assert ids("Identifier,Grade\nParticipant 92,\nParticipant 91,\nParticipant 93,") == everyone


@pytest.mark.parametrize("in_order", [True, False])
def test_a_later_attempt_with_no_notebook_does_not_displace_the_work(room, in_order):
    first = room.download({"pupil_11_1_work.ipynb": room.right})
    later = room.download({"pupil_11_2_essay.pdf": "%PDF"}, "later.zip")
    room.grade(first if in_order else later)
    for download in (later, first, later) if in_order else (first, later, first):
        found = room.grade(download)["11"]
        assert (found["score"], found["status"], len(found["notes"])) == (7, "needs_review", 1)
    assert "`essay.pdf`" in found["notes"][0]
    assert (room.root / "attempts/hw/11/1/essay.pdf").exists()


def test_answers_in_a_script_are_graded_and_reviewed(room):
    script = "def square(x):\n    return x * x\n\ndef half(x):\n    return x / 2\n"
    found = room.grade(room.download({"a_11_1_mine.py": script, "b_12_2_other.py": "x = 1"}))
    assert (found["11"]["score"], found["11"]["status"]) == (5, "needs_review")
    assert found["12"]["status"] == "unreadable"


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize(
    ("kind", "score", "note"),
    [
        ("blank", 7, "(`work.ipynb`) has no answer"),
        ("another chapter", 7, "(`work.ipynb`) has no answer"),
        ("draft", 3, "only an earlier one answers `half`"),
    ],
)
def test_a_later_attempt_with_less_in_it_is_held(room, in_order, kind, score, note):
    cells = {
        "blank": room.work(square=None, cube=None, half=None),
        "another chapter": [answer("other", "x", "return x")],
        "draft": room.work(half=None),
    }[kind]
    first = room.download({"pupil_11_1_work.ipynb": room.right})
    later = room.download({"pupil_11_2_work.ipynb": json.dumps({"cells": cells})}, "later.zip")
    room.grade(first if in_order else later)
    for download in (later, first) if in_order else (first, later):
        found = room.grade(download)["11"]
        assert (found["score"], found["status"], len(found["notes"])) == (score, "needs_review", 1)
    assert note in found["notes"][0]
    found = room.grade(room.download({"pupil_11_3_work.ipynb": room.wrong}))["11"]
    assert (found["score"], found["status"], found["notes"]) == (3, "graded", [])
