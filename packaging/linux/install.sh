#!/bin/sh
# Put this folder's MVS Studio in your applications menu, and let it open projects and scores. Run it again if it moves.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages"
cp "$here/mvs-studio.xml" "$data/mime/packages/"
cat >"$data/applications/mvs-studio.desktop" <<END
[Desktop Entry]
Type=Application
Name=MVS Studio
Comment=Harmonise hymn tunes, and see why each chord was chosen
Exec="$(printf %s "$here" | sed 's/["`$\\]/\\\\&/g; s/%/%%/g')/mvs-studio" %f
Icon=$here/icon.png
Categories=Education;Music;
MimeType=application/x-mvs-studio-project;application/vnd.recordare.musicxml+xml;application/vnd.recordare.musicxml;text/vnd.abc;audio/midi;
END
update-mime-database "$data/mime"
update-desktop-database "$data/applications"
