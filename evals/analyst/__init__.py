"""An analyst's collection, all of it invented, and 30 model-labelled questions: `python -m evals.analyst FOLDER`."""
