"""Every number that was fitted to data. `python -m evals.fit` gives the weights."""

# A passage's merit is the cross-encoder's logit, plus these times its vector similarity and its lack of keywords.
SIMILARITY_WEIGHT = 10.0
LACK_WEIGHT = 2.0
NO_OPINION = -6.0  # below this logit the cross-encoder ranks no better than chance
CLEARLY_ANSWERS = 5.0  # a logit after which later passages are not scored
RELEVANT = -6.0
BEHIND_THE_BEST = 5.0
SAME_SUBJECT = 0.7  # the similarity of two editions
SAME_KIND = 0.35  # that at which a follow-up's phrase can take another's place
CLOSE = -3.0  # the logit of a passage from which what reads like small talk is searched for
CLOSE_THOUGH_SAID_TO_US = 2.0  # the same for a message with a "you" in it
SURE_MARGIN = 6.0  # the reader's, from which its sentence stands alone
SURE_CHANCE = 0.85  # from which no other passage is read
CLOSE_SECOND = 0.5  # the share of the best draft's chance from which another is shown too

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

LEAST_LOGITS = {"fact": -0.15, "row": -0.5, "other": -0.55}  # for an answer, at the default strictness
LEEWAY = 0.6  # less for a question about the asker's own case, which shares few words with any policy
SCORE_MARGINS = (-0.6, 0.0, 0.8, 2.0)  # above that, for the scores 2, 3, 4 and 5
# A logistic regression. Each signal has a weight for all answers, and one more for a fact, a row or any other.
WEIGHTS = {
    "bias": (-0.41, 0.08, -0.22, 0.01),
    "place": (1.26, -0.06, 0.2, 0.28),
    "relevance": (0.56, 0.07, 0.04, 0.08),
    "high_relevance": (0.37, 0.03, 0.05, 0.05),
    "similarity": (0.17, -0.36, -0.12, 0.54),
    "margin": (0.49, 0.16, 0.0, 0.0),
    "coverage": (0.31, 0.12, 0.16, -0.18),
    "unit_coverage": (-0.23, -0.06, 0.06, -0.08),
    "rare_words_absent": (-0.18, 0.22, -0.08, -0.2),
    "numbers_absent": (-0.32, 0.02, -0.08, -0.06),
    "row_label": (0.09, 0.0, 0.03, 0.0),
    "row_mismatches": (-0.43, 0.0, -0.14, 0.0),
    "length": (-0.23, 0.14, -0.23, 0.02),
    "is_technical": (-0.23, -0.02, 0.06, -0.12),
    "is_personal": (0.26, 0.0, 0.0, 0.08),
}
