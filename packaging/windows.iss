; Inno Setup's recipe, which build.py runs on Windows. It has not been tried.
[Setup]
AppName=MVS Studio
AppVersion={#Version}
DefaultDirName={autopf}\MVS Studio
PrivilegesRequired=lowest
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
LicenseFile=..\LICENSE
SetupIconFile=..\build\icon.ico
OutputDir=..\dist
OutputBaseFilename=mvs-studio-setup

[Files]
Source: "..\dist\mvs-studio\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\MVS Studio"; Filename: "{app}\mvs-studio.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\MVSStudio.File"; ValueType: string; ValueData: "MVS Studio file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\MVSStudio.File\DefaultIcon"; ValueType: string; ValueData: "{app}\mvs-studio.exe,0"
Root: HKA; Subkey: "Software\Classes\MVSStudio.File\shell\open\command"; ValueType: string; ValueData: """{app}\mvs-studio.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.mvs"; ValueType: string; ValueData: "MVSStudio.File"; Flags: uninsdeletevalue
; Scores only gain an entry under "Open with".
Root: HKA; Subkey: "Software\Classes\.musicxml\OpenWithProgids"; ValueType: string; ValueName: "MVSStudio.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.mxl\OpenWithProgids"; ValueType: string; ValueName: "MVSStudio.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.mid\OpenWithProgids"; ValueType: string; ValueName: "MVSStudio.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.abc\OpenWithProgids"; ValueType: string; ValueName: "MVSStudio.File"; Flags: uninsdeletevalue
