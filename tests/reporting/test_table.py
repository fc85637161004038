import csv

from eddict.reporting.estimates import Estimate
from eddict.reporting.table import Count, Row, Table


def table_of(*cells):
    return Table("t", ["Name"], [Row([cell]) for cell in cells], [])


def test_numbers_in_each_form():
    cells = ["a", Count(2_500_000), Estimate(-1234.5, (-1300, 0.25), 3, best=True)]
    quoted = ["b", Count(10**9), Estimate(397, (321, 473))]
    table = Table("t", ["Method", "Frames", "R² of x"], [Row(cells), Row(quoted, True)], [])
    assert table.csv().splitlines() == [
        "method,frames,r2_of_x,r2_of_x_low,r2_of_x_high",
        "a,2500000,-1234.5,-1300,0.25",
        "b,1000000000,397,321,473",
    ]
    assert table.markdown().splitlines()[1:4] == [
        "| --- | ---: | ---: |",
        "| a | 2.5M | **-1,234** (-1,300 to 0.250) |",
        "| b | 1B | 397 ± 76 |",
    ]
    assert table.markdown().splitlines()[-1].startswith("R² of x: How well")
    assert r"a & 2.5M & \textbf{-1,234} {\scriptsize (-1,300 to 0.250)} \\" in table.latex()
    assert "<strong>-1,234</strong>" in table.html()


def test_a_spreadsheet_finds_no_formula():
    rows = csv.reader(table_of("=1+1", "\t@x", "-2", 'a,"b"\n=c').csv().splitlines())
    assert [cell for [cell] in rows] == ["name", "'=1+1", "' @x", "'-2", 'a,"b" =c']


def test_names_stay_text_in_markup():
    table = table_of("<script>", "a_b%", "$x$|\\")
    assert "<script>" not in table.html()
    assert table.markdown().splitlines()[2:] == [r"| \<script\> |", r"| a\_b% |", r"| \$x\$\|\\ |"]
    assert table.latex().splitlines()[4:7] == [
        r"\textless{}script\textgreater{} \\",
        r"a\_b\% \\",
        r"\$x\$\textbar{}\textbackslash{} \\",
    ]
