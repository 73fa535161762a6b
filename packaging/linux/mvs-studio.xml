<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mvs-studio-project">
    <comment>MVS Studio project</comment>
    <glob pattern="*.mvs"/>
  </mime-type>
  <mime-type type="application/vnd.recordare.musicxml+xml">
    <comment>MusicXML score</comment>
    <glob pattern="*.musicxml"/>
  </mime-type>
  <mime-type type="application/vnd.recordare.musicxml">
    <comment>Compressed MusicXML score</comment>
    <glob pattern="*.mxl"/>
  </mime-type>
</mime-info>
