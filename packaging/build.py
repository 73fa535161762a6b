"""Build the double-click application for this system, in dist/: `uv run --group bundle packaging/build.py`."""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import PyInstaller.__main__
from packaging.requirements import Requirement
from PIL import Image
from PySide6.QtGui import QGuiApplication

from mvs_studio.launching import icon

HERE = Path(__file__).parent
ROOT, WORK, DIST = HERE.parent, HERE.parent / "build", HERE.parent / "dist"
VERSION = metadata.version("mvs-studio")


def make_icons():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QGuiApplication([])
    icon().pixmap(512).save(str(WORK / "icon.png"))
    application.shutdown()
    for suffix in (".ico", ".icns"):
        Image.open(WORK / "icon.png").save(WORK / f"icon{suffix}")


def dependencies(name, found):
    for requirement in map(Requirement, metadata.requires(name) or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            package = metadata.distribution(requirement.name)
            if package.name not in found:
                found[package.name] = package
                dependencies(package.name, found)
    return found


def gather_licences():
    """Each library's own texts, and a list that says where its source is."""
    shutil.rmtree(folder := WORK / "licences", ignore_errors=True)
    shutil.copytree(ROOT / "resources/mvs_resources/fonts", folder / "fonts", ignore=shutil.ignore_patterns("*.ttf"))
    shutil.copy(ROOT / "LICENSE", folder / "MVS-Studio.txt")
    for place in (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)):
        for text in place.glob("LICENSE.txt"):
            shutil.copy(text, folder / "Python.txt")
    lines = [(HERE / "notices.txt").read_text("utf-8"), f"Python {platform.python_version()}: PSF-2.0"]
    for name, package in sorted(dependencies("mvs-studio", {}).items(), key=lambda pair: pair[0].lower()):
        about = package.metadata
        classified = [text.split(" :: ")[-1] for text in about.get_all("Classifier", ()) if text.startswith("License")]
        terms = (
            about["License-Expression"]
            or ", ".join(classified)
            or (about["License"] or "see its folder").splitlines()[0]
        )
        lines.append(f"{name} {package.version}: {terms}; https://pypi.org/project/{name}/{package.version}/")
        for file in package.files or ():
            if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")) and file.suffix not in (".py", ".pyc"):
                (folder / name).mkdir(exist_ok=True)
                shutil.copy(file.locate(), folder / name / "-".join(file.parts[1:] or file.parts))
    (folder / "README.txt").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    make_icons()
    gather_licences()
    PyInstaller.__main__.run([str(HERE / "bundle.spec"), "--noconfirm", f"--workpath={WORK}", f"--distpath={DIST}"])
    bundle = DIST / "mvs-studio"
    if sys.platform != "darwin":
        shutil.copytree(WORK / "licences", bundle / "licences")
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", bundle, dirs_exist_ok=True)
        shutil.copy(WORK / "icon.png", bundle)
    if sys.platform == "win32":
        subprocess.run(["iscc", f"/DVersion={VERSION}", HERE / "windows.iss"], check=True)
    # The window's libraries are found only when it is first opened, but the command line can be tried now.
    printed = subprocess.run([bundle / "mvs", "info", "St Anne", "--json"], check=True, capture_output=True).stdout
    print(f"Built {bundle}, which reads {json.loads(printed)['title']}")
