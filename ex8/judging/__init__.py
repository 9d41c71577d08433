"""Decides whether a function's results are right. It never says why they are wrong: diagnosis/ does that.

key.py        what is asked of one function: its cases, and their right outputs
keyfile.py    the keys of a whole exercise, and the file that holds them (keyformat.py, and released.py)
stubs.py      whether some code is still as the handout gave it
compare.py    when one result counts as right
evidence.py   a key beside what the student's function gave, and so the cases that fail
verdict.py    the records in which a mark and its feedback travel
"""
