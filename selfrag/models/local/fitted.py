"""Every number that was fitted to data. `python -m evals.fit` gives the weights."""

# A passage's merit is the cross-encoder's logit, plus these times its vector similarity and its lack of keywords.
SIMILARITY_WEIGHT = 10.0
LACK_WEIGHT = 2.0
LINKS_WEIGHT = 4.0  # taken off for a passage that is all addresses
NO_OPINION = -6.0  # below this logit the cross-encoder ranks no better than chance
ENOUGH_TO_STOP = 3.0  # a score after which later passages are not scored
CLEARLY_ANSWERS = 5.0
RELEVANT = -6.0
BEHIND_THE_BEST = 5.0
SAME_SUBJECT = 0.7  # the similarity of two editions
SAME_KIND = 0.35  # that at which a follow-up's phrase can take another's place
CLOSE = -3.0  # the logit of a passage from which what reads like small talk is searched for
CLOSE_THOUGH_SAID_TO_US = 2.0  # the same for a message with a "you" in it
MAX_RELEVANT = 5
NEAR = 0.2  # the similarity below which a passage has nothing to do with a question,
NEAR_TO_NONSENSE = 0.35  # or with one in which the embedder knows no word, and sees only letters;
NEAR_COVERAGE = 0.3  # unless it has this share of its keywords

# A logistic regression on whether a question leaves its conversation's subject.
LEAVING = {
    "bias": -3.1,
    "score_here": -0.62,
    "score_elsewhere": 0.24,
    "nearness_to_its_headings": 6.0,
    "keywords": 1.43,
    "points_back": -1.8,
}
LEAVES = 1.2  # above 0, since most follow-ups stay
SURELY_STAYS = 0.4
CLEARLY_BETTER = 3.5  # the logits by which a passage must lead the last answer's section or document

# A unit's odds of holding the answer, among those of its passage, grow by these times the reader's margin and coverage.
UNIT_MARGIN_WEIGHT = 0.4
UNIT_COVERAGE_WEIGHT = 1.8
ENOUGH_CHANCE = 0.9  # that the units which are quoted include that one

A_SYNONYM = 0.4  # the novelty up to which a word of the question counts as answered,
NO_SYNONYM = 0.73  # and from which it does not at all
SURE_CHANCE = 0.85  # that a draft is right, from which no other is tried
SCORE_LOGITS = (-0.2, 0.55, 1.3, 2.2)  # the least for a usefulness of 2, 3, 4 and 5
LEEWAY = 1.0  # for a chat model's answer, which has passed its own writer's judgement too
# A logistic regression. Each signal has a weight for all answers, and one more for each of `signals.KINDS`.
WEIGHTS = {
    "bias": (0.09, 0.09, -0.09, 0.18, -0.15),
    "place": (1.38, 0.23, 0.06, 0.03, 0.14),
    "lead": (0.47, 0.0, -0.36, 0.24, 0.28),
    "relevance": (0.7, 0.09, -0.03, -0.01, 0.19),
    "similarity": (0.51, 0.05, -0.47, 0.48, 0.11),
    "margin": (0.4, 0.0, 0.35, -0.46, 0.24),
    "coverage": (-0.47, -0.04, 0.29, -0.33, -0.07),
    "unanswered_words": (-0.81, 0.11, 0.07, -0.25, -0.19),
    "numbers_absent": (-0.67, -0.13, -0.02, -0.18, 0.1),
    "row_label": (0.55, 0.18, 0.0, 0.0, 0.0),
    "row_own_words": (0.09, 0.03, 0.0, 0.0, 0.0),
    "row_mismatches": (-0.06, -0.02, 0.0, 0.0, 0.0),
    "row_behind": (-0.78, -0.26, 0.0, 0.0, 0.0),
    "row_rivals": (-0.88, -0.29, 0.0, 0.0, 0.0),
    "two_hops": (0.14, 0.0, 0.17, -0.1, -0.02),
    "lacks_a_hop": (-0.49, 0.0, -0.08, 0.07, -0.15),
}
