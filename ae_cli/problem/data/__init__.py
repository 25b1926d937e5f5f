"""Points from a CSV file or a workbook."""
