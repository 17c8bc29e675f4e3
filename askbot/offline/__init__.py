"""Work on files, with no live account: training, routing, evaluation and trials."""
