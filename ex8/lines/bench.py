"""Former name."""

from ex8.lines.budget import OutOfSteps as OutOfSteps
