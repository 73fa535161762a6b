"""What a network is made of, and how it learns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mvs_engine.errors import InputError
from mvs_engine.networks.weights import Weights
from mvs_engine.viewpoints.notation import Viewpoint


class Kind(NamedTuple):
    words: str
    units: tuple[str, ...]
    """The kinds of hidden unit that it can have, the usual one first."""
    usual: dict[str, float]
    """Its settings where a model gives none. They were chosen on folk songs that no benchmark scores."""
    boltzmann: bool = False
    recurrent: bool = False
    generative: bool = False
    """Whether it learns the inputs' own distribution too, by contrastive divergence."""


_ANY, _LOGISTIC = ("rectified", "logistic", "tanh"), ("logistic",)
KINDS = {
    "fnn": Kind("feed-forward network", _ANY, {"context": 5, "rate": 0.01, "decay": 0.5}),
    "rbm": Kind(
        "restricted Boltzmann machine",
        _LOGISTIC,
        {"context": 5, "hidden": 200, "rate": 0.01, "patience": 20},
        boltzmann=True,
        generative=True,
    ),
    "drbm": Kind("discriminative RBM", ("logistic", "tanh", "binomial", "rectified"), {"context": 5}, boltzmann=True),
    "rnn": Kind("recurrent network", ("tanh", "logistic", "rectified"), {"rate": 0.003, "decay": 0.3}, recurrent=True),
    "rtrbm": Kind(
        "recurrent temporal RBM",
        _LOGISTIC,
        {"rate": 0.01, "decay": 0.05},
        boltzmann=True,
        recurrent=True,
        generative=True,
    ),
    "rtdrbm": Kind("recurrent temporal discriminative RBM", _LOGISTIC, {"rate": 0.003}, boltzmann=True, recurrent=True),
    "gru": Kind("gated recurrent network", _ANY, {"hidden": 64, "decay": 0.5, "dropout": 0.3}, recurrent=True),
}
MEMORIES = ("LTM", "LTM+", "STM")
LIMITS = {
    "hidden": (1, 512),
    "context": (0, 16),
    "embedding": (0, 128),
    "rate": (0.00001, 1),
    "decay": (0, 10),
    "dropout": (0, 0.9),
    "epochs": (1, 2000),
    "patience": (1, 2000),
    "seed": (0, 2**31 - 1),
}
MOST_VIEWPOINTS = 40


@dataclass(frozen=True)
class Network:
    kind: str
    inputs: tuple[Viewpoint, ...]
    """Each is read on the chords before, and on the present one as soon as it is known."""
    outputs: tuple[Viewpoint, ...]
    """A choice scores the sum of the scores of the symbols that it would have."""
    units: str
    hidden: int = 100
    context: int = 1
    """How many chords before are inputs. A recurrent network remembers more."""
    embedding: int = 0
    memory: str = "LTM"
    advised: bool = False
    """Whether it also weighs the predictions of its stage's PPM viewpoints, in place of the entropy rule."""
    rate: float = 0.005
    decay: float = 0.1
    dropout: float = 0.2
    epochs: int = 250
    patience: int = 15
    """Learning stops after so many epochs that do no better on the pieces held back."""
    seed: int = 1
    weights: tuple[Weights, ...] = field(default=(), repr=False)
    """Sets that come with it: one from a whole corpus, and perhaps one without each fold."""

    def __post_init__(self) -> None:
        usual_settings(self.kind)
        if self.units not in self.traits.units:
            raise InputError(f"the units of a {self.traits.words} must be one of {', '.join(self.traits.units)}")
        if self.memory not in MEMORIES:
            raise InputError(f"a network's “memory” must be one of {', '.join(MEMORIES)}")
        for name, (least, most) in LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"a network's “{name}” must be from {least:g} to {most:,}")
        for name, viewpoints in (("inputs", self.inputs), ("outputs", self.outputs)):
            if not 0 < len(viewpoints) == len(set(viewpoints)) <= MOST_VIEWPOINTS:
                raise InputError(f"a network's “{name}” must be 1 to {MOST_VIEWPOINTS} different viewpoints")
        if self.advised and (self.traits.boltzmann or self.memory != "LTM"):
            raise InputError("only an fnn, rnn or gru with long-term memory alone can be advised")

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind]

    @property
    def words(self) -> str:
        return f"{self.traits.words} ({self.hidden} {self.units} units)"


def usual_settings(kind: str) -> dict[str, Any]:
    """Everything that goes with a kind of network."""
    if kind not in KINDS:
        raise InputError(f"a network's “kind” must be one of {', '.join(KINDS)}")
    plain = {name: getattr(Network, name) for name in ("hidden", "context", "rate", "decay", "dropout", "patience")}
    return plain | KINDS[kind].usual | {"kind": kind, "units": KINDS[kind].units[0]}
