"""Phrase ends and keys, found from the notes of the shared hymns' melodies alone."""

from collections import Counter
from dataclasses import replace

from mvs_engine.formats import read_score
from mvs_engine.theory.key_finding import find_key
from mvs_engine.theory.phrasing import find_phrase_ends
from shared import hymn_index


def found_ends(score):
    return find_phrase_ends(score).phrase_ends[:-1]


def phrase_f1(hymns, words, find=found_ends):
    found = true = both = 0
    for row, score in hymns:
        if row["phrase_ends"] and len(score.melody) == int(row["soprano_notes"]):
            melody = tuple(note._replace(fermata=False, words=note.words * words) for note in score.melody)
            ours = set(find(replace(score, voices=(melody, (), (), ()))))
            theirs = set(map(int, row["phrase_ends"].split())) - {len(melody) - 1}
            found, true, both = found + len(ours), true + len(theirs), both + len(ours & theirs)
    return f"F1 {2 * both / (found + true):.3f} (precision {both / found:.3f}, recall {both / true:.3f}, {true} ends)"


if __name__ == "__main__":
    hymns = [(row, read_score(row["path"])) for row in hymn_index()]
    print("Phrase ends without fermatas or words:", phrase_f1(hymns, words=False))
    print("With words:", phrase_f1(hymns, words=True))
    right, others = [], Counter()
    for row, score in hymns:
        key = find_key([score.melody])
        if row["mode"] == "other":
            last = min(voice[-1].pitch.midi for voice in score.voices if voice)
            others[f"{key.mode}, {'on' if key.pitch_class == last % 12 else 'not on'} the last bass note"] += 1
        else:
            tonic = 7 * (int(row["sharps"]) + 3 * (row["mode"] == "minor")) % 12
            right.append((key.pitch_class, key.mode) == (tonic, row["mode"]))
    print(f"Tonic and mode: {sum(right)} of {len(right)} ({100 * sum(right) / len(right):.1f}%)")
    print("The hymns in other modes are called:", dict(others))
