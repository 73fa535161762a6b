import csv
import io
import itertools
from dataclasses import replace

import pypdfium2
import pytest

from making import chords, notes_of, random_tune
from mvs_engine.api import (
    Exercise,
    InputError,
    RuleBook,
    Settings,
    ask_corpus,
    check,
    corpus_of,
    harmonise,
    load_model,
    make_worksheet,
    mark,
    read_score,
    report_files,
    typed_score,
    write_score,
)
from mvs_engine.music import CROTCHET
from mvs_engine.music.editing import cleared
from mvs_engine.music.slices import slice_score
from mvs_engine.teaching.hints import hint
from mvs_engine.teaching.marking import Verdict, mark_score
from mvs_engine.teaching.planting import USUAL_FAULTS, plant
from mvs_engine.teaching.trials import Change, changed
from mvs_engine.theory.chords import DOMINANT7
from mvs_engine.theory.sonority import read_sonorities

FIFTHS = "C3 G3 E4 C5 / D3 A3 F4 A4 / G2 G3 D4 B4 / C3 G3 E4 C5"


@pytest.fixture(scope="module")
def setting(bach, tunes):
    return harmonise(tunes["Dundee"], load_model("v3"), bach, Settings(texture="plain")).score


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split())


def repairs(score, bach):
    script = mark_score("", score, bach)
    return list(zip(script.findings, script.repairs, strict=True))


def places(findings):
    return [(finding.rule.name, finding.bar, finding.beat, finding.voices) for finding in findings]


@pytest.mark.parametrize(
    ("kind", "given"), [("inner", (0, 3)), ("bass", (0,)), ("figured", (3,)), ("labels", range(4))]
)
def test_a_worksheet_keeps_its_given_voices_and_opening_chord_and_gives_nothing_else_away(
    setting, tmp_path, kind, given
):
    sheet, key = make_worksheet(setting, Exercise(kind)).write(tmp_path / "sheet.musicxml")
    whole = notes_of(setting)
    assert notes_of(read_score(sheet)) == [notes if voice in given else notes[:1] for voice, notes in enumerate(whole)]
    assert notes_of(read_score(key)) == whole
    assert ("<figured-bass" in sheet.read_text()) == (kind == "figured")
    assert ("<harmony" in sheet.read_text()) == (kind == "inner")


def test_a_printed_worksheet_is_black_and_white_and_only_its_key_names_the_cadences(setting, tmp_path):
    sheet, key = make_worksheet(setting, Exercise("labels")).write(tmp_path / "sheet.pdf", "Letter")
    assert "Label each chord" in text_of(sheet)
    assert ("perfect" in text_of(sheet), "perfect" in text_of(key)) == (False, True)
    page = pypdfium2.PdfDocument(sheet)[0]
    assert [round(side) for side in page.get_size()] == [612, 792]
    pixels = page.render(scale=2).to_numpy()[..., :3]
    assert (pixels.max(axis=2) == pixels.min(axis=2)).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_checker_finds_exactly_the_planted_faults_in_the_saved_sheet(bach, tmp_path, seed):
    book = RuleBook(("bach", "strict")[seed % 2])
    score = harmonise(random_tune(seed, bars=8), load_model("v2"), bach, Settings(texture="plain", book=book)).score
    worksheet = make_worksheet(score, Exercise("errors", faults=4, seed=seed, book=book))
    sheet, _ = worksheet.write(tmp_path / "errors.musicxml")
    assert places(check(read_score(sheet), book)) == places(worksheet.faults)
    assert len(worksheet.faults) == len(worksheet.key.remarks) == 4
    assert {fault.rule.name for fault in worksheet.faults} <= set(USUAL_FAULTS)
    assert worksheet.sheet.row.score.melody == score.melody


@pytest.mark.parametrize("kind", [*USUAL_FAULTS, "out-of-range", "hidden-octaves", "unresolved-seventh"])
def test_a_chosen_kind_of_fault_is_planted(setting, kind):
    assert [fault.rule.name for fault in check(plant(setting, 1, [kind], RuleBook(), 1))] == [kind]


def test_faults_that_cannot_be_planted_are_refused(setting):
    with pytest.raises(InputError, match="has room for"):
        plant(setting, 40, ["spacing"], RuleBook(), 1)
    with pytest.raises(InputError, match="not a fault under the rules in force"):
        plant(setting, 1, ["overlap"], RuleBook(), 1)
    with pytest.raises(InputError, match="all four voices"):
        make_worksheet(setting.melody_alone())


@pytest.mark.parametrize("seed", range(4))
def test_a_repair_removes_its_fault_and_adds_none(bach, seed):
    score = harmonise(random_tune(seed), load_model("v1"), bach, Settings("sample", seed)).score
    findings = check(score)
    suggested = [(fault, repair) for fault, repair in repairs(score, bach) if repair]
    assert len(suggested) > len(findings) / 2
    for fault, repair in suggested:
        mended = changed(score, repair)
        assert mended.melody == score.melody
        others = {(other.rule.name, other.time): set(other.voices) for other in findings if other != fault}
        assert all(set(left.voices) <= others.get((left.rule.name, left.time), set()) for left in check(mended))


def test_a_repair_takes_two_notes_only_where_no_one_note_makes_a_plain_chord_that_would_do(setting, bach):
    findings = check(faulty := plant(setting, 6, USUAL_FAULTS, RuleBook(), 0))
    longer = [(f, r) for f, r in repairs(faulty, bach) if len(r) > 1]
    scale = [
        faulty.key.pitch(midi)
        for midi in range(36, 75)
        if -1 <= faulty.key.pitch(midi).fifths - faulty.key.signature <= 5
    ]
    assert longer
    for fault, _ in longer:
        notes = [(v, n) for v in (1, 2, 3) for n in faulty.voices[v] if fault.start <= n.onset <= fault.end]
        for (voice, note), pitch in itertools.product(notes, scale):
            tried = changed(faulty, [Change(voice, note, pitch)])
            read = read_sonorities(slice_score(tried))
            plain = 0 < read["kind"][read["tick"] == note.onset][-1] <= DOMINANT7
            assert not plain or len(check(tried)) >= len(findings)
    assert [len(repair) for _, repair in repairs(chords(FIFTHS), bach)] == [1]


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("ParallelFifths", "consecutive-fifths"),
        ("ParallelOctaves", "consecutive-octaves"),
        ("CrossedVoices", "crossing"),
        ("SpacingError", "spacing"),
    ],
)
def test_a_teachers_example_is_reported_with_the_fault_in_its_name(shared, bach, name, rule):
    (script,) = mark([shared / f"data/user-files/files/partwriting-{name}Example.mscz"], bach)
    assert rule in [finding.rule.name for finding in script.findings]


@pytest.mark.parametrize("kept", [(0, 3), (0, 2, 3), (0, 1, 3)])
def test_closed_score_with_voices_missing_is_read_as_it_stands(setting, tmp_path, kept):
    partial = replace(setting, voices=tuple(notes * (voice in kept) for voice, notes in enumerate(setting.voices)))
    write_score(partial, tmp_path / "partial.musicxml")
    assert notes_of(read_score(tmp_path / "partial.musicxml")) == notes_of(partial)


def test_chords_that_stop_half_way_leave_the_inner_voices_empty_not_doubled(tmp_path):
    (tmp_path / "half.abc").write_text(
        "X:1\nM:4/4\nL:1/4\nK:C\nV:1\n[Ec][Fc][DB][Ec]|edcB|c4|\n"
        "V:2 clef=bass\n[C,G,][F,,A,][G,,G,][C,G,]|C,F,,G,,G,,|C,4|\n"
    )
    score = read_score(tmp_path / "half.abc")
    assert list(map(len, score.voices)) == [9, 4, 4, 9]
    assert not check(score)


def test_unusual_chords_are_kept_apart_from_faults(bach):
    script = mark_score("A", chords("C3 G3 E4 C5 / Ab2 Ab3 Eb4 C5 / F2 A3 F4 C5 / C3 G3 E4 C5"), bach)
    assert [rarity.end for rarity in script.rarities if "♭VI in C major" in rarity.sentence] == [CROTCHET]
    assert not any(finding.start <= CROTCHET <= finding.end for finding in script.findings)
    assert not mark_score("B", chords("C3 G3 E4 C5 / F3 A3 F4 C5 / G3 G3 D4 B4 / C3 G3 E4 C5"), bach).rarities


def test_a_class_gets_a_page_each_and_a_table_in_which_text_stays_text(bach, tmp_path):
    for name in ("=Ann/work.musicxml", "Bo/work.musicxml", "Bo/work.mxl"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_score(chords(FIFTHS, title="Week 3"), tmp_path / name)
    (tmp_path / "Cy.musicxml").write_text("not a score")
    scripts = mark([tmp_path], bach)
    scripts[0] = scripts[0].judged(None, Verdict(comment="=1+1 <b>good</b> " + "and so on " * 900))
    scripts[1] = scripts[1].judged(scripts[1].findings[0], Verdict(dismissed=True))
    files = dict(report_files(scripts))
    lines = list(csv.DictReader(io.StringIO(files["class.csv"].decode("utf-8-sig"))))
    assert [(line["student"], line["consecutive-fifths"]) for line in lines] == [
        ("'=Ann - work", "1"),
        ("Bo - work", "0"),
        ("Bo - work (2)", "1"),
        ("Cy", ""),
    ]
    assert lines[0]["comment"].startswith("'=1+1")
    assert "cannot be read" in lines[3]["note"]
    assert "Consecutive fifths: 2 faults, by 2 of 3" in files["class summary.txt"].decode()
    page = text_of(files["=Ann - work - marked.pdf"])
    assert "<b>good</b>" in page
    assert page.count("so") >= 900
    assert "Consecutive" not in text_of(files["Bo - work - marked.pdf"])


def test_progressions_are_counted_by_degree_in_any_key():
    plain = "C3 G3 C4 E4 / G2 G3 B3 D4 / C3 E3 G3 C4"
    in_g = chords("G2 D3 G3 B3 / D2 D3 F#3 A3 / G2 B2 D3 G3", key="G major")
    others = ["C3 G3 C4 E4 / G2 G3 B3 D4 / A2 E3 A3 C4", plain + " / C3 G3 C4 E4", plain.replace("E4", "E5")]
    corpus = corpus_of("Few", [chords(plain), in_g, *map(chords, others)])
    answer = ask_corpus(typed_score("F4 A4 G4 F4", key="F major"), CROTCHET, 4 * CROTCHET, corpus)
    assert answer.question == "3–2–1 at a phrase end, in a major key"
    assert [(one.name, len(one.instances)) for one in answer.progressions] == [("I – V – I", 2), ("I – V – vi", 1)]
    passage, _ = answer.passage(answer.progressions[0].instances[1])
    assert [note.pitch.step for note in passage.melody] == list("AGF")


def test_a_hint_keeps_what_is_written_and_names_a_fault_first(setting, bach):
    time, model = setting.melody[5].onset, load_model("v3")
    half = replace(setting, voices=(setting.melody, *(cleared(v, time, 10**9) for v in setting.voices[1:])))
    found = hint(half, time, model, bach, RuleBook(), "uk")
    assert [notes[:5] for notes in notes_of(found.score)] == [notes[:5] for notes in notes_of(setting)]
    assert f"{found.score.voices[3][5].pitch} in the bass" in found.answer
    assert "perfect fifth" in hint(chords(FIFTHS), CROTCHET, model, bach, RuleBook(), "uk").nudge
