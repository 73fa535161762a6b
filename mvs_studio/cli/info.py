"""`mvs info`"""

from argparse import Namespace

from mvs_engine.music import CROTCHET
from mvs_engine.words import counted
from mvs_studio.cli.inputs import read_tune
from mvs_studio.cli.reporting import Report


def run(options: Namespace) -> Report:
    score = read_tune(options.file, options)
    first = score.bar_at(score.melody[0].onset)
    data = {
        "title": score.title,
        "key": str(score.key),
        "tonic": score.key.pitch_class,
        "mode": score.key.mode,
        "metre": str(first.metre) if first.metre else None,
        "melody": [[(n.onset - first.downbeat) / CROTCHET, n.duration / CROTCHET, n.pitch.midi] for n in score.melody],
        "phrase_ends": score.phrase_ends,
        "notices": score.notices,
    }
    size = f"{counted(len(score.melody), 'melody note')}, {counted(sum(map(bool, score.voices)), 'voice')}"
    ends = "; ".join(score.where(score.melody[index].onset) for index in score.phrase_ends)
    lines = [score.title, f"{score.key}, {first.metre or 'no time signature'}, {size}", f"Phrases end at {ends}"]
    return Report(data, [*lines, *score.notices])
