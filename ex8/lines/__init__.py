"""Finds the student's line to look at, once a part has failed. It needs no solution code, and changes no mark.

There are two methods, and search.py runs them in turn.

1. Try small edits. If changing one `-` to `+` makes a wrong result right, that line is at fault.
   editable.py   a copy of the student's functions to try edits on (pure.py says what is safe to copy)
   goals.py      the wrong results, and whether an edit has mended them
   rounds.py     the edits in order, from slips.py, brackets.py, surplus.py, omissions.py and structure.py
   mending.py    tries them, and keeps the best

2. Trace the values. Follow a wrong result back through the lines that made it, as far as values that are right.
   recording.py    what each line computed, and from which other lines (watching.py adds the calls that note it)
   milestones.py   summaries of the values that the solution computes
   tracing.py      the walk back

verdicts.py puts the lines into the verdicts. The student is told where to look, never what the edit was.
"""
