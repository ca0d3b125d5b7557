"""The tables that the HTML report and the workbook share. Each is built once, as typed cells."""
