"""Seeded damage for each parser that is ours. Whatever it is given, it must work or raise `InputError`."""

import copy
import json
import random
import re
from contextlib import suppress
from pathlib import Path

from mvs_engine.api import Explainer, InputError, check, load_model, read_score, save_model
from mvs_engine.exporting import write_score
from mvs_engine.formats.soundness import check_score
from mvs_engine.models.files import BUILT_IN
from mvs_engine.viewpoints.notation import Viewpoint
from mvs_engine.viewpoints.primitives import PRIMITIVES, THREADS
from mvs_studio.state.project import encode, read_project

HERE = Path(__file__).parent
ODD = [
    None,
    True,
    -1,
    0,
    1,
    3,
    1.5,
    1e308,
    2**31,
    2**64,
    float("nan"),
    "",
    "S",
    "SATB",
    "é\ud800",
    [],
    {},
    [[]],
    [0],
    {"": 0},
]
WORDS = [*PRIMITIVES, *THREADS, *"()*@|>⊗⊖+-−SATB 0129", "+1", "-8", "(", ")S", ")AT", "٣", "²"]
NUMBERS = [b"0", b"-1", b"1", b"3", b"7", b"128", b"0.5", b"1e9", b"99999999999", b"", b"nan", b"1/0"]


def damaged_tree(tree, chance):
    """JSON with one or two values replaced, removed or copied from elsewhere."""
    tree = copy.deepcopy(tree)
    for _ in range(chance.randint(1, 2)):
        holder = tree
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key]) or chance.random() < 0.15:
                break
            holder = holder[key]
        if chance.random() < 0.2 and len(holder) > 1:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(
                chance.choice([*ODD, *(holder.values() if isinstance(holder, dict) else holder)])
            )
    return tree


def damaged_text(data, chance):
    """With a number changed, or a line or tag dropped, doubled or moved."""
    for _ in range(chance.randint(1, 3)):
        pattern = chance.choice([rb"\d+", rb"\d+", rb"[^\n]*\n", rb"<(\w+)[^<>]*(/>|>[^<]*</\1>)", rb"(?s)."])
        if found := list(re.finditer(pattern, data)):
            place, other = chance.choice(found), chance.choice(found)
            new = chance.choice(NUMBERS if pattern == rb"\d+" else [b"", place[0] * 2, other[0]])
            data = data[: place.start()] + new + data[place.end() :]
    return data


class Fuzzer:
    """Each method tries one input, and says whether it was accepted."""

    def __init__(self, folder, corpus):
        self.folder, self.corpus, self.hymn = folder, corpus, read_score(HERE / "engine/files/hymn.mei")
        self.scores = sorted((HERE / "engine/files").glob("hymn.*"))
        for suffix in (".musicxml", ".mid"):
            write_score(self.hymn, path := folder / f"whole{suffix}")
            self.scores.append(path)

    def accepts(self, parser, seed):
        with suppress(InputError):
            getattr(self, parser)(random.Random(seed))
            return True
        return False

    def notation(self, chance):
        parts = re.findall(r"\w+|.", "(Cont*Interval@Tactus)SB * (Pitch)A | (ScaleDegree+1)S * (Pitch-2)B > (Metre)S")
        for _ in range(chance.randint(1, 2)):
            place = chance.randrange(len(parts))
            parts[place : place + chance.randint(0, 2)] = chance.choices(WORDS, k=chance.randint(0, 2))
        viewpoint = Viewpoint.parse("".join(parts))
        assert Viewpoint.parse(str(viewpoint)) == Viewpoint.parse(viewpoint.printed) == viewpoint and viewpoint.words

    def model(self, chance):
        name = chance.choice(["v0", "v2", "v3-thesis", "v9", "cadence-first", "harmony-first", "blend", "advised"])
        path = self.folder / "model.json"
        path.write_text(json.dumps(damaged_tree(json.loads((BUILT_IN / f"{name}.json").read_bytes()), chance)))
        save_model(model := load_model(path), path)
        assert load_model(path) == model
        if not any(stage.learners for stage in model.stages):
            assert Explainer(self.hymn, model, self.corpus).explain(1).sentences

    def project(self, chance):
        path = self.folder / "work.mvs"
        path.write_text(json.dumps(damaged_tree(json.loads((HERE / "projects/version-1.mvs").read_bytes()), chance)))
        document = read_project(path)
        assert all(check(take.score) is not None for take in document.rows) and encode(document)

    def score(self, chance):
        whole = chance.choice(self.scores)
        (path := self.folder / f"score{whole.suffix}").write_bytes(damaged_text(whole.read_bytes(), chance))
        check_score(score := read_score(path))
        check(score)
        write_score(score, self.folder / "again.musicxml")


PARSERS = ("notation", "model", "project", "score")
