"""Trains the reply classifier from a language's examples. The result is the same for every agent."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from turnline.language.retrieval_rules import RetrievalRules
from turnline.retrieval.reply_classifier import CLASS_GROUPS, ReplyClassifier
from turnline_infra.compiler.router_training import get_class_parameters
from turnline_infra.compiler.text_vectors import encode_texts

_INVERSE_REGULARIZATION = 10


def train_classifier(rules: RetrievalRules) -> ReplyClassifier:
    parameters = []
    for group in CLASS_GROUPS:
        examples = [(text, index) for index, each in enumerate(group) for text in rules.list_examples(each)]
        vectors = encode_texts([rules.expand_abbreviations(text) for text, _ in examples])
        model = LogisticRegression(C=_INVERSE_REGULARIZATION, class_weight="balanced")
        parameters.append(get_class_parameters(model.fit(vectors, [index for _, index in examples])))
    weights, biases = (np.concatenate(each).astype(np.float32) for each in zip(*parameters, strict=True))
    return ReplyClassifier(np.array([each.value for group in CLASS_GROUPS for each in group]), weights, biases)
