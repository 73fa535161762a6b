import io
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from mvs_engine.api import InputError
from mvs_engine.corpus import hymnal
from mvs_studio.cli import main

ABC = (Path(__file__).parents[1] / "engine/files/hymn.abc").read_bytes()
FREE, OWNED = (ABC.replace(b"M:3/4", b"C: copyright: " + terms + b"\nM:3/4") for terms in (b"public domain.", b"2009"))
HYMNS = {"Greeting-Made_Up.abc": FREE, "Owned-Other.abc": OWNED}


def archive(hymns):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name, text in hymns.items():
            file.writestr(f"top/Complete/folder/{name}", text)
        file.writestr("top/Complete/folder/../../../../escaped.abc", FREE)
    return buffer.getvalue()


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(self.server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body = 200, archive(HYMNS)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(hymnal, "ADDRESS", f"http://127.0.0.1:{server.server_port}/hymnal.zip")
        monkeypatch.setattr(hymnal, "CONTENTS", hymnal.digest(HYMNS))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def items(widget):
    return [widget.item(row).text() for row in range(widget.count())]


def test_the_hymnal_is_fetched_with_a_click_and_joins_the_tunes(user, server):
    user.command("Styles panel")
    user.press(user.window.styles.fetch)
    assert [path.name for path in hymnal.folder().parent.rglob("*.abc")] == ["Greeting-Made_Up.abc"]
    assert (user.window.main_bar.corpus.currentText(), user.window.styles.fetch.isVisible()) == ("Hymnal", False)
    user.pick("Made Up")
    assert user.score(0).title == "Grüß Gott, tröste mich (Made Up)"


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, archive(HYMNS | {"Owned-Other.abc": FREE}), "not the Open Hymnal"),
        (200, archive(HYMNS)[:-100], "not the Open Hymnal"),
        (200, b"<html>Sign in to this network</html>", "not the Open Hymnal"),
        (404, b"", "answered 404"),
    ],
    ids=["altered", "cut short", "a web page", "missing"],
)
def test_a_bad_download_leaves_the_earlier_one(server, status, body, cause):
    assert main(["download"]) == 0
    server.status, server.body = status, body
    with pytest.raises(InputError, match=cause):
        hymnal.download()
    assert [path.read_bytes() for path in hymnal.folder().iterdir()] == [FREE]


def test_offline_it_says_so(user, server):
    server.shutdown()
    server.socket.close()
    user.command("Styles panel")
    user.press(user.window.styles.fetch)
    assert ("Check the connection" in user.message, hymnal.folder().exists()) == (True, False)


def test_a_folder_becomes_a_style_to_browse_and_combine(user, new_user, bach, tmp_path):
    (folder := tmp_path / "<i>Our book" / "more").mkdir(parents=True)
    for piece in bach.pieces[:12]:
        shutil.copy(piece.path, folder)
    shutil.copy(bach.pieces[0].path, folder / "copy.MXL")
    (folder / "book.abc").write_bytes(b"X:1\nT:No key\n\n" + ABC)
    (folder / "cut.mid").write_bytes(b"MThd")
    (folder / "old.sib").write_bytes(b"?")
    (folder / "notes.txt").write_bytes(b"?")
    user.harmonise()
    earlier, panel = user.score(0), user.window.styles
    user.choose(user.window.main_bar.corpus, "More…")
    user.press(panel.add)
    user.name_file(folder.parent)
    assert panel.about.text() == "13 pieces used, and 4 left out."
    reasons = ("no K: line (tune 1)", "the same setting", "not a whole MIDI", "Sibelius")
    assert all(reason in line for reason, line in zip(reasons, items(panel.left_out), strict=True))
    assert user.studio.corpus.name == "<i>Our book"
    assert user.score(0) != earlier
    user.click_item(panel.used, 1)
    user.press(panel.hear)
    user.bot.waitUntil(lambda: user.window.speakers.peak > 0)
    panel.list.item(0).setCheckState(Qt.CheckState.Checked)
    user.settle()
    assert (user.studio.corpus.name, len(user.studio.corpus.pieces)) == ("Bach + <i>Our book", len(bach.pieces) + 13)
    assert new_user().window.main_bar.corpus.findText("<i>Our book") > 0
