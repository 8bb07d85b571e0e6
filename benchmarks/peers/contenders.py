"""Each tool behind one interface, used as its own documentation shows.

`train` writes a folder. `load` gives a function from texts to an (intent, confidence) for each.
"""

import json
import pickle
from collections import defaultdict

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Demur:
    packages = ("demur",)
    tune = False

    def train(self, texts, labels, folder):
        from demur import IntentClassifier

        IntentClassifier(tune=self.tune).fit(texts, labels).save(folder)

    def load(self, folder):
        from demur import IntentClassifier

        model = IntentClassifier.load(folder)
        return lambda texts: [(d.intent, d.confidence) for d in model.decide(texts)]


class TunedDemur(Demur):
    packages = ("demur", "torch", "transformers")
    tune = True


class SetFit:
    packages = ("setfit",)

    def train(self, texts, labels, folder):
        from datasets import Dataset
        from setfit import SetFitModel, Trainer, TrainingArguments

        model = SetFitModel.from_pretrained(ENCODER)
        # The paper's 20 iterations. The library's default, all pairs, takes eight times as long.
        arguments = TrainingArguments(
            str(folder), num_iterations=20, save_strategy="no", report_to="none"
        )
        rows = Dataset.from_dict({"text": texts, "label": labels})
        Trainer(model, arguments, train_dataset=rows).train()
        model.save_pretrained(folder)

    def load(self, folder):
        from setfit import SetFitModel

        model = SetFitModel.from_pretrained(str(folder))
        names = model.model_head.classes_
        return lambda texts: best(names, model.predict_proba(texts, 32, True, False))


class SemanticRouter:
    packages = ("semantic-router", "sentence-transformers")

    def train(self, texts, labels, folder):
        """Its local index is not saved, but built each time that it starts."""
        utterances = defaultdict(list)
        for text, label in zip(texts, labels, strict=True):
            utterances[label].append(text)
        (folder / "routes.json").write_text(json.dumps(utterances))
        self.load(folder)

    def load(self, folder):
        from semantic_router import IndexedRouter, Route
        from semantic_router.encoders import LocalEncoder

        utterances = json.loads((folder / "routes.json").read_text())
        routes = [Route(name=name, utterances=texts) for name, texts in utterances.items()]
        router = IndexedRouter(LocalEncoder(name=ENCODER), routes)
        # It has no public call for a batch.
        return lambda texts: [(pick.name, pick.confidence) for pick in map(router, texts)]


class TfIdf:
    packages = ("scikit-learn",)

    def train(self, texts, labels, folder):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        terms = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        model = make_pipeline(terms, LogisticRegression(C=10, max_iter=1000)).fit(texts, labels)
        (folder / "model.pickle").write_bytes(pickle.dumps(model))

    def load(self, folder):
        model = pickle.loads((folder / "model.pickle").read_bytes())
        return lambda texts: best(model.classes_, model.predict_proba(texts))


def best(names, probabilities):
    return [(str(names[row.argmax()]), float(row.max())) for row in probabilities]


CONTENDERS = {
    "demur": Demur(),
    "demur --tune": TunedDemur(),
    "SetFit": SetFit(),
    "semantic-router": SemanticRouter(),
    "TF-IDF": TfIdf(),
}
