"""What a column's heading says that it holds.

A heading that is not known here vouches for nothing: its column is judged by its cells.
"""

import re
from enum import Enum, auto


class Role(Enum):
    TRAIT = auto()  # what each row measures
    CONDITION = auto()  # under which rows may measure different things
    RATER = auto()  # who gave the row
    ABOUT_RATER = auto()
    COUNTER = auto()  # which time it was given, where the cells are numbers
    TIMING = auto()
    ANSWER = auto()  # words on which raters may differ
    UNKNOWN = auto()


_RATER = (
    "(?:rater|observer|participant|subject|subj|sub|judge|respondent|annotator|coder|worker|user"
    "|pp|ppt|prolific)s?"
)
_ID = "(?: ?(?:p?id|name|no|nr|num|number|code))?"
_FORMS = {
    Role.TRAIT: f"(?:label|trait|attribute|measure|variable|dimension|question)s?{_ID}",
    Role.CONDITION: f"(?:condition|cond|task)s?{_ID}",
    Role.RATER: f"{_RATER}(?: private| public)?{_ID}|(?:response |run |p)?id",
    Role.ABOUT_RATER: f"(?:{_RATER}|recipient|location) .*|e ?mail.*|(?:first|last) name"
    "|ip address|status|progress|finished|distribution channel|browser|os|frame rate"
    "|country|nationality|handedness|education|(?:birth )?year(?: of .*)?",
    Role.COUNTER: "(?:.* )?(?:trials?|block|session|run|rep|repeat|repetition|order|index|row"
    "|this n|node)(?: .*)?",
    Role.TIMING: "(?:.* )?(?:rt|time|timestamp|date|duration|latency|started|stopped)(?: .*)?",
    Role.ANSWER: "(?:.* )?(?:answer|response|choice|keys|key press|correct|corr|comments?|notes?"
    "|sex|gender|age(?:(?: in)? years)?|ethnicity|race)",
}


def role_of(heading: str) -> Role:
    """Read `ResponseId`, `response_id` and `Response ID` alike, and `Sex (M/F)` as `sex`."""
    heading = re.sub(r" *\([^()]*\)$", "", heading)
    words = " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))).casefold()
    return next((role for role, form in _FORMS.items() if re.fullmatch(form, words)), Role.UNKNOWN)
