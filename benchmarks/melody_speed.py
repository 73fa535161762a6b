"""Version 0 beside its peers: ten folds of 365 chorale sopranos, training included, LTM and STM, order 3, interpolated.

A peer's command is given a JSON file with `melodies` (lists of [onset, duration, MIDI pitch], in 24ths of a
crotchet), `tonics`, `minor` and `viewpoints`. Melody i is tested in fold i mod 10. Its last line of output
must be JSON with `cpu_seconds`, and `ltm_bits` for the LTM alone.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from zipfile import ZipFile, is_zipfile

from melody import pitch_model
from mvs_engine.api import corpus_of, evaluate, read_score
from mvs_engine.corpus.bach import chorale_files
from mvs_engine.music import CROTCHET

WORK = {"one": ["(Pitch)S"], "four": ["(Pitch)S", "(Interval)S", "(Interval*Duration)S", "(ScaleDegree*Interval)S"]}
SETTINGS = {"order": 3, "interpolated": True, "leftover": "idyom", "by_mode": False}


def sopranos():
    """Of the MusicXML files with four parts, in order of name."""

    def text(path):
        return (
            b"".join(map((archive := ZipFile(path)).read, archive.namelist()))
            if is_zipfile(path)
            else path.read_bytes()
        )

    files = sorted(path for path in chorale_files()[0].parent.glob("bwv*") if path.suffix in (".mxl", ".xml"))
    return [read_score(path).melody_alone() for path in files if text(path).count(b"<score-part ") == 4]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--one", metavar="COMMAND", help="a peer to time with one viewpoint")
    parser.add_argument("--four", metavar="COMMAND", help="a peer to time with four")
    commands, scores = vars(parser.parse_args()), sopranos()
    corpus = corpus_of("sopranos", scores)
    for name, viewpoints in WORK.items():
        alone = evaluate(pitch_model(viewpoints, memory="LTM", **SETTINGS), corpus, 10, "index")
        model = pitch_model(viewpoints, memory="BOTH", **SETTINGS)
        ours = median(evaluate(model, corpus, 10, "index").cpu_seconds for _ in range(5))
        print(f"{name}: {alone.chords:,} notes; LTM {alone.bits_per_chord:.4f} bits; {ours:.4f} CPU s")
        if commands[name]:
            unit = CROTCHET // 24
            task = {
                "melodies": [[(n.onset // unit, n.duration // unit, n.pitch.midi) for n in s.melody] for s in scores],
                "tonics": [score.key.pitch_class for score in scores],
                "minor": [score.key.minor for score in scores],
                "viewpoints": viewpoints,
            }
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "task.json")).write_text(json.dumps(task))
                printed = subprocess.run([*shlex.split(commands[name]), path], check=True, capture_output=True).stdout
            peer = json.loads(printed.splitlines()[-1])
            seconds = peer["cpu_seconds"]
            print(
                f"  the peer: LTM {peer['ltm_bits']:.4f} bits; {seconds:.2f} CPU s, {seconds / ours:.0f} times as long"
            )
