"""Window classifiers for named entities: data, training, explanations and scores."""
