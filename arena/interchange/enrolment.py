"""Matching a class's submissions to the rows of its gradebook."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import combining, normalize

from arena.interchange.gradebook import Enrolled
from arena.interchange.submissions import Submission, System


@dataclass(frozen=True)
class Member:
    """A student, who has a submission, a row in the gradebook, or both."""

    submission: Submission | None
    enrolled: Enrolled | None
    doubt: str = ""
    """For one with no submission, a sentence that says why they may yet have handed one in."""


def match_to_roster(submissions: Sequence[Submission], roster: Sequence[Enrolled]) -> list[Member]:
    """Return every student who is in either list. A row is never given two submissions.

    Canvas's test student is left out, unless the teacher has handed in work under that account.
    """
    rows = [_rows_for(each, roster) for each in submissions]
    claims = Counter(enrolled for own in rows for enrolled in own)
    members: list[Member] = []
    for submission, own in zip(submissions, rows, strict=True):
        sure = [enrolled for enrolled in own if claims[enrolled] == 1]
        members += [Member(submission, each) for each in sure] or [Member(submission, None)]
    doubt = _doubt_about_the_rest(members, roster)
    for enrolled in roster:
        if claims[enrolled] > 1:
            members.append(Member(None, enrolled, "more than one submission could be theirs."))
        elif not claims[enrolled] and not enrolled.is_test_student:
            absent = "the roster says that they handed in work, but it is not among the files."
            members.append(Member(None, enrolled, absent if enrolled.has_submitted else doubt))
    return members


def _rows_for(submission: Submission, roster: Sequence[Enrolled]) -> list[Enrolled]:
    """Return the row of the student who handed this in, or the rows of a group that did."""
    if submission.system is System.MOODLE:
        # A group's folder has the group's number, which may also be some student's.
        name = _letters(submission.name)
        if group := [each for each in roster if each.group and _letters(each.group) == name]:
            return group
    if _share_numbers(submission, roster):
        found = [each for each in roster if each.id == submission.id]
    else:
        # A number from Canvas or Moodle is on no other list, except by coincidence.
        login = submission.id if submission.system is System.GRADESCOPE else submission.name
        found = [each for each in roster if login.casefold() in _logins(each)]
        found = found or [each for each in roster if _is_called(each, submission.name)]
    return found if len(found) == 1 else []


def _share_numbers(submission: Submission, roster: Sequence[Enrolled]) -> bool:
    """Whether one system numbered both, so that ids alone decide who is who."""
    return any(each.numbered_by is submission.system for each in roster)


def _doubt_about_the_rest(members: Sequence[Member], roster: Sequence[Enrolled]) -> str:
    """Say why the students who were matched to no submission may have one all the same."""
    unmatched = [each.submission for each in members if each.submission and not each.enrolled]
    if not all(_share_numbers(each, roster) for each in unmatched):
        return "no submission has their name, but one that matches nobody may be theirs."
    # Canvas gives a group's work the name of the group, and the id of just one of its members.
    is_own_name = [
        _is_called(each.enrolled, each.submission.name)
        for each in members
        if each.enrolled and each.submission and each.submission.system is System.CANVAS
    ]
    if 2 * sum(is_own_name) < len(is_own_name):
        return "the files seem to be named for groups, and Canvas does not say which is theirs."
    return ""


def _logins(enrolled: Enrolled) -> set[str]:
    """Return each of a student's ids, and the part of their email address before the @."""
    ids = {each.casefold() for each in (enrolled.id, *enrolled.other_ids) if each}
    return ids | {each.partition("@")[0] for each in ids}


def _is_called(enrolled: Enrolled, name: str) -> bool:
    """Whether `name` is the student's, with the family name first or last."""
    words = [_letters(word) for word in re.split(r"[,\s]+", enrolled.name)]
    orders = ("".join(words[start:] + words[:start]) for start in range(len(words)))
    return bool(_letters(name)) and _letters(name) in orders


def _letters(name: str) -> str:
    """Return a name without its case, accents, spaces and punctuation."""
    plain = normalize("NFKD", name).casefold()
    return "".join(char for char in plain if char.isalnum() and not combining(char))
