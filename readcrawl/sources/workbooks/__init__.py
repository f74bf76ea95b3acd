"""The sheets of XLSX and ODS workbooks, as text and links.

They are read here as a stream. python-calamine 0.12 gives no formulas, number formats, or links of
an ODS file, so every cell would still be read here. It also builds a full grid, and aborts the
process when that does not fit in memory. openpyxl reads no ODS and fills merged ranges cell by
cell, however large they are.
"""
