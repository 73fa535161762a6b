"""The rules of part-writing. The checker and the search both apply these very functions."""

from mvs_engine.theory.rules import harmony, lines, motion
from mvs_engine.theory.rules.declaring import PROFILES, RULES, Rule, all_of

RULES.sort(key=lambda rule: [module.__name__ for module in (motion, lines, harmony)].index(rule.test.__module__))
apply_rules = all_of([rule.test for rule in RULES])

__all__ = ["PROFILES", "RULES", "Rule", "apply_rules"]
