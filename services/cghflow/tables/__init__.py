"""Tables as people save them: text in any usual encoding and separator, or a workbook.

`rows.read_rows` gives a small table as text cells, and `columns.Table` a large one by column.
"""
