"""The sheets of XLSX and ODS workbooks, as text and links.

They are read here as a stream. calamine gives neither formulas nor the links of an ODS file, and
openpyxl reads no ODS and fills merged ranges cell by cell, however large they are.
"""
