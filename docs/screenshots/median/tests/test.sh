#!/bin/bash
python -m pytest -rA /tests/checks.py
echo $(($? == 0)) > /logs/verifier/reward.txt
