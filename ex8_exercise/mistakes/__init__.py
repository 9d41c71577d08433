"""The known mistakes, a file for each function. Each is one step of a worked case, done differently.

A mistake is recognised by its outputs alone. Where two fit, the earlier is named. An entry is for a misconception that
is worth a sentence of teaching: a slip of the hand needs none, because the engine finds its line.
"""
