"""The metered automata lab. docs/automata.md gives its rules, which never change."""

from verify.labs.automata.lab import Automata

LAB = Automata()
