"""Made-up classes, in the forms in which Canvas and Moodle export them."""

import io
import zipfile

CANVAS_GRADES = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (900),Tic-tac-toe (901),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,10.00,(read only)
"Lovelace, Ada",1001,007,ada,AI,18.00,,90.00
"Li, Wei",1002,008,wli,AI,-2.00,,0.00
"Li, Wei",1003,009,wli2,AI,,,
"Núñez, Zoë",1004,010,zoe,AI,15.00,,75.00
"Turing, Alan",1005,011,alan,AI,EX,EX,
=1+1,1006,012,sum,AI,,,
"""

MOODLE_GRADES = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 71","Ada Lovelace","Submitted for grading",,10.00,-,
"Participant 72","Zoë Núñez","Submitted for grading - 2 hours 5 mins late",,10.00,-,
"Participant 73","Alan Turing","No submission - Assignment is overdue by: 1 day",,10.00,-,
"Participant 74","Wei Li","Submitted for grading",,10.00,-,
"""


def zipped(files):
    """Return the bytes of a zip that holds these texts or bytes, by their paths."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
