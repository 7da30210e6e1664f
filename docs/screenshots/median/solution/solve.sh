#!/bin/bash
sed -i 's|return .*|return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2|' stats.py
