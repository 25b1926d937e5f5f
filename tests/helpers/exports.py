"""Each system's layout, with students of our own. Ida answers all three questions, and Jon only the loss."""

from helpers.common import GIVEN

PROBLEM = GIVEN + "find: [loss, best_decoder, 'repairs[1].loss']\n"
ROSTERS = {
    "canvas": """Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),HW 1 (12),Final Score
        ,,,,,,Manual Posting,
            Points Possible,,,,,20.00,12.00,(read only)
        "Sample, Ida",71,0041,ida,A,17.00,,85
        "Señal, Jon",72,0042,jon,A,15.00,,75
        "Student, Test",79,,9c1e,A,,,""",
    "moodle": """"First name","Last name","ID number","Email address","Assignment: Essay (Real)","Quiz: HW 1 (Real)",\
"Course total (Real)","Last downloaded from this course"
        Ida,Sample,0041,ida@example.org,17.00,-,17.00,1700000000
        Jon,Señal,0042,jon@example.org,15.00,-,15.00,1700000000""",
    "blackboard": """Last Name,First Name,Username,Student ID,Availability,Essay [Total Pts: 20 Score] |8,\
HW 1 [Total Pts: 12 Score] |9
        Sample,Ida,ida,0041,Yes,17.00,
        Señal,Jon,jon,0042,Yes,15.00,
        Teacher_PreviewUser,A,teacher_previewuser,,Yes,,""",
    "brightspace": """OrgDefinedId,Username,Last Name,First Name,Essay Points Grade <Numeric MaxPoints:20>,\
HW 1 Points Grade <Numeric MaxPoints:12 Weight:5>,End-of-Line Indicator
        #0041,#ida,Sample,Ida,17,,#
        #0042,#jon,Señal,Jon,15,,#
        #demo,#zzdemo.student.77,ZZStudent,ZZDemo,,,#""",
    "gradescope": """Name,SID,Email,Role
        Ida Sample,0041,ida@example.org,Student
        Jon Señal,0042,jon@example.org,Student
        A Teacher,,teacher@example.org,Instructor
        A Helper,,helper@example.org,TA""",
}
RESPONSES = {
    "moodle": """Last name,First name,Email address,Status,Started,Completed,Response 1,Response 2,Response 3
        Sample,Ida,ida@example.org,Finished,-,10 March 2026  1:00 PM,2.08,"1, 0.493",1.37
        Sample,Ida,ida@example.org,Finished,-,9 March 2026  2:00 PM,7,-,-
        Sample,Ida,ida@example.org,In progress,-,-,-,-,-
        Señal,Jon,jon@example.org,Finished,-,10 March 2026  1:00 PM,2.08,-,-
        Overall average,,,,,,,,""",
    "canvas": """name,id,sis_id,section,submitted,attempt,5: Find the best decoder.,1.0,6: Find the loss.,1.0,\
7: And after repair 1?,1.0,n correct,n incorrect,score
        Ida Sample,71,0041,A,2026-03-10 13:00:00 UTC,2,"1, 0.493",0.0,2.08,0.0,1.37,0.0,0,3,0.0
        Jon Señal,72,0042,A,2026-03-10 12:00:00 UTC,1,,0.0,2.08,0.0,,0.0,0,3,0.0
        Ida Sample,71,0041,A,2026-03-09 14:00:00 UTC,1,,0.0,7,0.0,,0.0,0,3,0.0""",
    "blackboard": """Username,Last Name,First Name,Question ID 1,Question 1,Answer 1,Question 2,Answer 2,\
Question 3,Answer 3
        ida,Sample,Ida,1,The loss,7,Find the best decoder.,,Find the loss after repair 1.,
        ida,Sample,Ida,1,<p>Find the loss after repair 1.</p>,1.37,Find the best decoder.,"1, 0.493","The loss, L",2.08
        jon,Señal,Jon,1,"The loss, L",2.08,Find the best decoder.,<Unanswered>,\
Find the loss after repair 1.,<Unanswered>""",
    "google": """Timestamp,Email Address,Any comments?,Q3. The new error,Q1. The old error,Q2. The new half
        9/3/2026 14:00:00,ida@example.org,,,7,
        10/3/2026 13:00:00,ida@example.org,No,1.37,2.08,"1, 0.493"
        13/3/2026 13:00:00,jon@example.org,,,2.08,""",
}


def lines(text):
    return "\ufeff" + "\r\n".join(line.removeprefix(" " * 8) for line in text.splitlines())
