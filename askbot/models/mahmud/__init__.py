"""The features, classifiers and interval selection of Mahmud et al."""
