"""Plain values: what an argument or a result may be, and all that crosses to the judge. Never a pickle, and no pandas.

generic.py names what can be done with any value: encode it, decode it, compare it and show it. whole.py does those for
a whole argument or result, within the bounds of limits.py. pairing.py is for items whose order does not count. Each
other module is for one type.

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
