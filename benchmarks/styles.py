"""Telling the three melody sets apart by pitch alone, and hymn tunes from chorales."""

from melody import PEARCE, folds_of, pitch_model
from models import unseen_hymns
from mvs_engine.api import Classifier, load_corpus, load_model
from networks import SETS, pitch_alone


def report(title, model, corpora):
    counts = Classifier(model, corpora).confusion()
    print(f"{title}: {counts.trace() / counts.sum():.1%} right", counts.tolist(), flush=True)


if __name__ == "__main__":
    sets = [folds_of(name).corpus for name in SETS]
    report("Three sets, PPM", pitch_model(memory="LTM", **PEARCE), sets)
    report("Three sets, RTDRBM", pitch_alone("rtdrbm"), sets)
    report("Chorales and hymns, v0", load_model("v0"), [load_corpus(), unseen_hymns(load_corpus())])
