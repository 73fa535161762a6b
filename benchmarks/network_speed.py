"""An epoch of the RTDRBM on the chorale melodies, beside the same network written plainly in PyTorch.

PyTorch is no dependency of ours: give the path of a Python that has it, and this file is run there too.
"""

import json
import statistics
import subprocess
import sys
import time

HIDDEN, LANES, EPOCHS = 100, 8, 12


def with_torch(melodies):
    """Padded batches of whole melodies, of as many as our batches have lanes. Only the recurrence is a loop."""
    import torch
    from torch import nn
    from torch.nn import functional

    size = max(map(max, melodies)) + 1
    heard, out = nn.Embedding(size + 1, HIDDEN), nn.Embedding(size, HIDDEN)
    loop, lead = nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, size)
    optimiser = torch.optim.AdamW(nn.ModuleList([heard, out, loop, lead]).parameters(), 0.003)
    tensors, times = list(map(torch.tensor, melodies)), []
    for _ in range(EPOCHS):
        started = time.perf_counter()
        for batch in torch.randperm(len(tensors)).split(LANES):
            answers = nn.utils.rnn.pad_sequence([tensors[place] for place in batch], padding_value=-1)
            notes = answers.clamp(min=0)
            inputs = heard(torch.cat([torch.full_like(notes[:1], size), notes[:-1]]))
            states = [torch.zeros(len(batch), HIDDEN)]
            for push in (inputs + out(notes))[:-1]:
                states.append(torch.sigmoid(push + loop(states[-1])))
            states = torch.stack(states)
            scores = lead(states) + functional.softplus((inputs + loop(states))[..., None, :] + out.weight).sum(-1)
            optimiser.zero_grad()
            functional.cross_entropy(scores.flatten(0, 1), answers.flatten(), ignore_index=-1).backward()
            optimiser.step()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def compare(python):
    import numpy as np

    from melody import melodies
    from mvs_engine.api import corpus_of, train
    from networks import pitch_alone

    scores, times = melodies("chorales")[0], []
    model = pitch_alone("rtdrbm", epochs=EPOCHS + 1, dropout=0)
    train(model, corpus_of("chorales", scores), watch=lambda _: times.append(time.perf_counter()))
    pitches = sorted({note.pitch.midi for score in scores for note in score.melody})
    # Ours learns from nine tenths, and its epoch also measures the rest. PyTorch's only learns.
    lines = [[pitches.index(note.pitch.midi) for note in s.melody] for place, s in enumerate(scores) if place % 10]
    run = subprocess.run([python, __file__], input=json.dumps(lines), capture_output=True, text=True, check=True)
    ours, theirs = np.median(np.diff(times)), float(run.stdout)
    print(f"An epoch: ours {1000 * ours:.0f} ms, PyTorch's {1000 * theirs:.0f} ms, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    compare(sys.argv[1]) if sys.argv[1:] else print(with_torch(json.load(sys.stdin)))
