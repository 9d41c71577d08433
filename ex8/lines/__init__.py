"""Finds the student's line to look at, once a part has failed. It needs no solution code, and changes no mark.

source.py and modules.py get the text of the code. Then search.py takes these steps in turn.

1. Rule out what is plain. callees.py tries the other functions that the code calls, and classes.py looks at signatures.

2. Trace the values. Follow a wrong result back through the lines that made it, as far as values that are right.
   recording.py    what each line computed, and from which other lines (watching.py adds the calls that note it)
   milestones.py   the values that the solution computes
   runs.py         which of the student's values are among them, and the walk back
   tracing.py      putting the solution's values in place of the student's

3. Try small edits. If changing one `-` to `+` makes a wrong result right, that line is at fault.
   editable.py   a copy of the student's code to try edits on (pure.py says what is safe to copy)
   goals.py      the wrong results, in pieces; screening.py says whether an edit has mended one
   kinds.py      what each expression holds, so that only edits which fit are made
   rounds.py     the edits in order, with the exercise's own words from vocabulary.py, and repeats.py to join like ones.
                 Within a line: slips.py, brackets.py, libraries.py, pitfalls.py, sorting.py, surplus.py, omissions.py.
                 Of statements: statements.py, structure.py, branches.py, gaps.py, updates.py.
                 Of a test that is left out: conditions.py, with guesses.py
   mending.py    tries them alone and in pairs (trials.py runs each), and repairs.py chooses among those that work
   halfway.py    the edits that only bring a result nearer to right, as nearness.py measures it

4. Ask how the result depends on each argument that is one number (dependence.py).

verdicts.py puts the lines into the verdicts. The student is told where to look, never what the edit was.
"""
