"""Speed, each figure beside its baseline in one run: python -m evals.speed DATA [NAME...]"""
