"""`mvs info`"""

from argparse import Namespace

from mvs_engine.music import CROTCHET
from mvs_engine.music.repeats import playing_order
from mvs_engine.words import counted
from mvs_studio.cli.inputs import read_with_source
from mvs_studio.cli.reporting import Report


def run(options: Namespace) -> Report:
    score, source = read_with_source(options.file, options)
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
        "parts": source.parts if source else ("Melody",),
        "tunes": source.tunes if source else (score.title,),
        "bars_played": [score.bars[index].number for index in playing_order(score.bars)],
    }
    size = f"{counted(len(score.melody), 'melody note')}, {counted(sum(map(bool, score.voices)), 'voice')}"
    ends = "; ".join(score.where(score.melody[index].onset) for index in score.phrase_ends)
    lines = [score.title, f"{score.key}, {first.metre or 'no time signature'}, {size}", f"Phrases end at {ends}"]
    for option, names in (("--part", source.parts), ("--tune", source.tunes)) if source else ():
        lines += [f"{option}: {'; '.join(f'{n} {name}' for n, name in enumerate(names, 1))}"] * (len(names) > 1)
    return Report(data, [*lines, *score.notices])
