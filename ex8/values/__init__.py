"""Plain values: what an argument or a result may be, and all that crosses to the judge. Never a pickle, and no pandas.

generic.py names what can be done with any value: encode it, decode it, compare it and show it. Each other module does
all of that for one type.

scalars.py      None, text and dates
numbers.py      numbers, and when two are near enough
arrays.py       NumPy arrays
sequences.py    lists, tuples and sets
dicts.py        dicts
columns.py      one column of a table, and a table's labels
tables.py       Series and DataFrames
generators.py   seeded random generators
others.py       anything else
"""

from ex8.values import arrays, dicts, generators, numbers, others, scalars, sequences, tables  # noqa: F401
