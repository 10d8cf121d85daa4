"""Imitations of the files that Canvas and Moodle export."""

import csv
import io
import zipfile

MOODLE = {
    "en": "Participant ,Identifier,Full name,Email address,Status,Grade,Maximum Grade,"
    "Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments",
    "de": "Teilnehmer/in,ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
    "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),"
    "Feedback als Kommentar",
    "zh": "参与者,标识,姓名,电子邮件,状态,成绩,最高成绩,成绩可更改,提交时间,评分时间,评语",
}


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def canvas_gradebook(people, title, points, marks=None):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Essay (4566)"]
    rows = [[*header, f"{title} (4567)", "Homework 10 (4568)", "Current Score"]]
    rows.append([*[""] * 6, "Manual Posting", "", ""])
    rows.append(["    Points Possible", *[""] * 4, "10.00", f"{points:.2f}", "5.00", "(read only)"])
    for user, name in people.items():
        mark = (marks or {}).get(user, "")
        rows.append([name, user, f"S{user}", f"u{user}", "A", "9.00", mark, "", "90.00"])
    return as_csv(rows)


def moodle_worksheet(people, points, language="en"):
    participant, *header = MOODLE[language].split(",")
    most = f"{points:.2f}".replace(".", "," if language == "de" else ".")
    rest = ["Submitted", "", most, "Yes", "Monday, 4 January 2027, 9:00 AM", "-", ""]
    rows = [[f"{participant}{u}", name, f"u{u}@example.org", *rest] for u, name in people.items()]
    return as_csv([header, *rows])


def uploaded(folder):
    """The rows of the file of marks, and the files of feedback."""
    (marks,), (feedback,) = (folder.glob(f"out/upload/*.{kind}") for kind in ("csv", "zip"))
    with zipfile.ZipFile(feedback) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return list(csv.reader(io.StringIO(marks.read_text("utf-8")))), files
