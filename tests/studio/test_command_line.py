import json
import shutil

import pytest

from making import chords
from mvs_engine.api import read_score, write_score
from mvs_studio.cli import main


@pytest.fixture
def mvs(capsys, tmp_path, monkeypatch, tunes, bach):
    monkeypatch.chdir(tmp_path)
    write_score(tunes["St Anne"], "anne.musicxml")
    write_score(tunes["Southwell"], "southwell.mid")

    def run(*arguments):
        status, said = main([*arguments, "--json"]), capsys.readouterr()
        return (
            status,
            json.loads(said.out or "null"),
            [line for line in said.err.splitlines() if not line.endswith("...")],
        )

    return run


def test_info(mvs):
    _, info, _ = mvs("info", "southwell.mid")
    assert (info["tonic"], info["mode"], info["metre"], info["phrase_ends"]) == (4, "minor", "4/4", [5, 11, 19, 25])
    assert (info["melody"][:2], info["notices"]) == ([[3, 1, 64], [4, 1, 67]], [])
    _, info, _ = mvs("info", "southwell.mid", "--key", "E dorian", "--metre", "3/4", "--pickup", "0")
    assert (info["mode"], info["metre"], info["melody"][0]) == ("dorian", "3/4", [0, 1, 64])


def test_harmonise_fills_a_folder_and_one_bad_file_stops_nothing(mvs, tmp_path):
    status, results, errors = mvs(
        "harmonise", "anne.musicxml", "lost.xml", "southwell.mid", "-o", "out", "--layout", "open"
    )
    assert (status, len(results), errors) == (1, 3, ["mvs: lost.xml: No such file or directory"])
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["anne.musicxml", "southwell.musicxml"]
    assert (tmp_path / "out/anne.musicxml").read_text().count("<fermata") == 16


def test_keep(mvs):
    mvs("harmonise", "anne.musicxml", "-o", "first.mid", "--model", "v1", "--texture", "plain")
    mvs("harmonise", "first.mid", "-o", "second.mid", "--keep", "B", "--seed", "2", "--threshold", "Pitch=0.001")
    first, second = read_score("first.mid"), read_score("second.mid")
    assert [a == b for a, b in zip(first.voices, second.voices, strict=True)] == [True, False, False, True]


def test_check(mvs):
    write_score(chords("C3 G3 E4 C5 / D3 A3 F4 F4"), "pupil.mxl")
    found = mvs("check", "pupil.mxl")[1]["findings"][0]
    assert (
        found.items()
        >= {"file": "pupil.mxl", "rule": "consecutive-fifths", "bar": 1, "beat": 2, "voices": ["T", "B"]}.items()
    )
    assert "consecutive-fifths" not in str(mvs("check", "pupil.mxl", "--no-rule", "consecutive-fifths")[1])


def test_evaluate_gives_the_oracles_figure(mvs, shared):
    cases = shared / "reference/cases"
    _, result, _ = mvs(
        "evaluate", "--model", str(cases / "speed.json"), "--corpus", str(cases / "corpus.json"), "--split", "index"
    )
    assert result["tasks"] == pytest.approx(json.loads((cases / "speed.json").read_text())["bits"])


def test_evaluate_on_the_default_corpus(mvs):
    _, result, _ = mvs("evaluate", "--model", "v0", "--folds", "3")
    assert 1.5 < result["tasks"]["S Pitch"] < 2.5
    assert result["bits_per_chord"] == pytest.approx(sum(result["tasks"].values()))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("harmonise anne.musicxml -o .", "would replace a tune being read"),
        ("harmonise anne.musicxml -o a.docx", "a.docx: give a folder"),
        ("harmonise anne.musicxml -o out --model v0", "v0 cannot harmonise"),
        ("harmonise anne.musicxml -o out --model v12", "no such model"),
        ("harmonise anne.musicxml -o out --keep B", "anne.musicxml: there is no bass to keep"),
        ("harmonise anne.musicxml -o out --threshold Pitch=2", "from 0 to 1"),
        ("harmonise anne.musicxml -o out --threshold Tune=0", "no threshold “Tune”"),
        ("check anne.musicxml", "only a melody"),
        ("evaluate --folds 1", "1 folds cannot be made"),
    ],
)
def test_bad_input_gets_one_line(mvs, arguments, cause):
    status, _, (error,) = mvs(*arguments.split())
    assert (status, cause in error) == (1, True)


def test_select_then_evaluate_and_harmonise_with_the_result(mvs, bach, tmp_path):
    (tmp_path / "few").mkdir()
    for piece in bach.pieces[::25]:
        shutil.copy(piece.path, tmp_path / "few")
    few = ("--corpus", "few", "--folds", "3")
    status, made, _ = mvs("select", "-o", "mine.json", "--model", "v2", "--task", "B Pitch", "--halt", "0.05", *few)
    assert (status, made["rounds"][0]["added"]) == (0, ["(Pitch)SB"])
    _, measured, _ = mvs("evaluate", "--model", "mine.json", "--against", "v2", *few)
    assert measured["bits_per_chord"] == pytest.approx(made["bits_per_chord"])
    assert measured["tasks"]["B Pitch"] == pytest.approx(made["rounds"][-1]["bits"])
    assert 0 < measured["against"][0]["difference"]["error"] < measured["standard_error"]
    assert mvs("harmonise", "anne.musicxml", "-o", "out.mid", "--model", "mine.json")[0] == 0
    assert "no task “Tempo”" in mvs("select", "-o", "mine.json", "--task", "Tempo")[2][0]


def test_compose(mvs):
    assert mvs("compose", "-o", "new.musicxml", "--key", "Bb major", "--metre", "3/2", "--phrases", "7.7 D")[0] == 0
    _, info, _ = mvs("info", "new.musicxml")
    assert (info["key"], info["metre"], info["phrase_ends"]) == ("B♭ major", "3/2", [6, 13, 20, 27])


def test_a_worksheets_faults_are_those_that_check_and_mark_find(mvs, tmp_path):
    status, made, _ = mvs(
        "worksheet", "anne.musicxml", "-o", "week/", "--kind", "errors", "--faults", "2", "--fault", "spacing"
    )
    assert (status, [fault["rule"] for fault in made["faults"]]) == (0, ["spacing", "spacing"])
    assert sorted(path.name for path in (tmp_path / "week").iterdir()) == [
        "anne-errors-key.musicxml",
        "anne-errors-key.pdf",
        "anne-errors.musicxml",
        "anne-errors.pdf",
    ]
    sheet = "week/anne-errors.musicxml"
    assert mvs("check", sheet)[1]["findings"] == [{"file": sheet} | fault for fault in made["faults"]]
    status, marked, _ = mvs("mark", sheet, "-o", "back")
    assert (status, marked["commonest"]) == (0, [{"rule": "spacing", "students": 1, "faults": 2}])
    assert all(finding["repair"].startswith("Try") for finding in marked["students"][0]["findings"])
    assert (tmp_path / "back/anne-errors - marked.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("worksheet", "anne.musicxml", "-o", "anne.musicxml"), "would replace the piece"),
        (("worksheet", "anne.musicxml", "-o", "a.pdf", "--kind", "errors", "--fault", "wrong"), "no rule “wrong”"),
        (("worksheet", "anne.musicxml", "-o", "a.mid"), "ends in .pdf"),
        (("mark", "nobody"), "no such file or folder"),
    ],
)
def test_a_worksheet_or_marking_that_cannot_be_done_says_why(mvs, arguments, cause):
    status, _, (line,) = mvs(*arguments)
    assert (status, cause in line) == (1, True)


def test_train_and_classify(mvs, bach, tmp_path):
    for name, pieces in (("early", bach.pieces[:12]), ("late", bach.pieces[-12:])):
        (tmp_path / name).mkdir()
        for piece in pieces:
            shutil.copy(piece.path, tmp_path / name)
    _, result, _ = mvs(
        "train",
        "-o",
        "net.npz",
        "--corpus",
        "early",
        "--kind",
        "drbm",
        "--hidden",
        "8",
        "--epochs",
        "1",
        "3",
        "--with",
        "v0",
    )
    assert [(trial["kept"], len(trial["curve"])) for trial in result["trials"]] == [(False, 1), (True, 3)]
    _, explained, _ = mvs("explain", "anne.musicxml", "--model", "net.npz")
    assert len(explained["chords"][9]["influences"]) == 5
    _, result, _ = mvs("classify", "anne.musicxml", "--corpus", "early", "--corpus", "late")
    assert (
        result["results"][0]["sounds_like"]
        == result["corpora"][result["results"][0]["bits"].index(min(result["results"][0]["bits"]))]
    )
    assert list(map(sum, mvs("classify", "--corpus", "early", "--corpus", "late")[1]["confusion"])) == [12, 12]
    status, _, (error,) = mvs("train", "-o", "net.npz", "--model", "v1")
    assert (status, "has no network" in error) == (1, True)
