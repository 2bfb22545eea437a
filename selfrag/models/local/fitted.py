"""Every number that was fitted to data. `python -m evals.fit` gives the weights."""

# A passage's merit is the cross-encoder's logit, plus these times its vector similarity and its lack of keywords.
SIMILARITY_WEIGHT = 10.0
LACK_WEIGHT = 2.0
NO_OPINION = -6.0  # below this logit the cross-encoder ranks no better than chance
CLEARLY_ANSWERS = 5.0  # a logit after which later passages are not scored
RELEVANT = -6.0
BEHIND_THE_BEST = 6.0
SAME_SUBJECT = 0.7  # the similarity of two editions
SURE_MARGIN = 6.0  # the reader's, from which its sentence stands alone
SURE_CHANCE = 0.85  # from which no other passage is read
CLOSE_SECOND = 0.5  # the share of the best draft's chance from which another is shown too

LEAST_LOGITS = {"fact": 0.0, "row": -0.4, "other": -0.7}  # for an answer, at the default strictness
SCORE_MARGINS = (-0.6, 0.0, 0.8, 2.0)  # above that, for the scores 2, 3, 4 and 5
# A logistic regression. Each signal has a weight for all answers, and one more for a fact, a row or any other.
WEIGHTS = {'bias': (-0.49, 0.11, -0.38, 0.11), 'place': (1.24, -0.1, 0.28, 0.24), 'relevance': (0.49, 0.1, -0.04, 0.1), 'high_relevance': (0.29, 0.03, 0.03, 0.04), 'similarity': (0.2, -0.26, -0.16, 0.49), 'margin': (0.55, 0.18, 0.0, 0.0), 'coverage': (0.41, 0.06, 0.24, -0.17), 'unit_coverage': (-0.17, 0.1, 0.0, -0.16), 'rare_words_absent': (-0.23, 0.2, -0.14, -0.13), 'numbers_absent': (-0.13, 0.06, -0.03, -0.06), 'row_label': (0.44, 0.0, 0.15, 0.0), 'row_mismatches': (-0.5, 0.0, -0.17, 0.0), 'length': (-0.11, 0.11, -0.15, -0.0), 'is_technical': (-0.28, -0.04, 0.04, -0.09), 'is_personal': (0.25, 0.0, 0.0, 0.08)}
