"""Write one page, with figures, that tests both sources' findings on a set of faces."""

import argparse
from dataclasses import fields

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import user_path
from eigenloom.server.commands.label_options import add_label_arguments
from eigenloom.server.commands.labelled_faces import labelled_faces
from eigenloom.server.commands.photo_options import add_photo_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        required=True,
        metavar="FILE.html",
        help="the page to write; its tables go beside it, in the folder FILE.tables",
    )
    group = parser.add_argument_group("analyses")
    group.add_argument(
        "--splits",
        type=int,
        default=40,
        metavar="N",
        help="how many times to draw the learned faces (default: 40)",
    )
    group.add_argument(
        "--seed", type=int, default=0, metavar="S", help="decides those draws (default: 0)"
    )
    group.add_argument(
        "--group",
        action="append",
        default=[],
        metavar="LABEL",
        help="a label for the other-race simulation; repeat it for more (default: every category)",
    )
    # Taken only so that a line copied from train gets a reason.
    group.add_argument("--method", help=argparse.SUPPRESS)
    add_photo_arguments(parser)
    add_label_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.analysis.report.page import check_page_name, tables_folder, write_report
    from eigenloom.server.analysis.report.sections import measure_sections
    from eigenloom.server.analysis.report.study import MOST_FACES, ReportOptions, Study

    if arguments.method:
        raise InvalidInputError(
            "A report always uses both pca and autoassociator, and never shape: its sources' "
            "claims are about pixels. Leave --method out, or use evaluate."
        )
    options = ReportOptions(
        **{each.name: getattr(arguments, each.name) for each in fields(ReportOptions)}
    )
    check_page_name(arguments.output)
    study = Study(*labelled_faces(arguments, MOST_FACES), options)
    sections = measure_sections(study)
    write_report(arguments.output, study, sections)
    for section in sections:
        for finding in section.result.findings:
            print(f"{finding.verdict.value + ':':<15}{finding.claim}")
        if not section.result.findings:
            print(f"{'Not tested:':<15}{section.title}. {' '.join(section.result.needs)}")
    print(f"Wrote {arguments.output}, and its tables in {tables_folder(arguments.output)}.")
