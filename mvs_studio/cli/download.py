"""`mvs download`"""

from argparse import Namespace

from mvs_engine.corpus import hymnal
from mvs_studio.cli.reporting import ProgressLine, Report


def run(options: Namespace) -> Report:
    with ProgressLine() as progress:
        count = hymnal.download(progress, options.address)
    line = f"{count} public-domain hymns of the Open Hymnal Project are ready: use --corpus hymnal"
    return Report({"hymns": count, "folder": str(hymnal.folder())}, [line])
